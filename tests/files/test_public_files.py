"""Public data sets as they are distributed, read without options."""

import polars as pl
import pytest

# Rows, columns, numeric columns, gaps.
SHAPES = {
    "20newsgroups.parquet": (18846, 4, 0, 0),
    "SMSSpamCollection": (5574, 2, 0, 0),
    "WA_Fn-UseC_-HR-Employee-Attrition.csv": (1470, 35, 26, 0),
    "adult_test.csv.gz": (16281, 15, 6, 2203),
    "adult_train.csv.gz": (32561, 15, 6, 4262),
    "bank_marketing.csv": (4521, 17, 7, 0),
    "car.csv": (1728, 7, 0, 0),
    "credit_approval.csv": (690, 16, 4, 67),
    "german_credit.csv": (1000, 21, 7, 0),
    "heart_cleveland.csv": (303, 14, 6, 7),
    "house_votes_84.csv": (435, 17, 0, 392),
    "hypothyroid.csv": (3772, 30, 6, 6064),
    "letter.csv": (20000, 17, 16, 0),
    "lihang_4_1.csv": (15, 3, 2, 0),
    "mr_polarity.parquet": (10662, 2, 0, 0),
    "mushroom.csv": (8124, 23, 0, 2480),
    "nursery.csv.gz": (12960, 9, 0, 0),
    "penguins.csv": (344, 8, 5, 19),
    "pima-indians-diabetes.data.csv": (768, 9, 9, 0),
    "pima_diabetes.csv": (768, 9, 9, 0),
    "reuters_r8.parquet": (7674, 3, 0, 0),
    "soybean.csv": (683, 36, 0, 2337),
    "spam.csv": (5572, 2, 0, 0),
    "spambase.csv": (4601, 58, 58, 0),
    "student-mat.csv": (395, 33, 16, 0),
    "student-por.csv": (649, 33, 16, 0),
    "telco_churn.csv": (7043, 21, 4, 11),
    "thucnews_titles.parquet": (20000, 3, 0, 0),
    "titanic.csv": (891, 12, 7, 866),
    "trec_questions.parquet": (5952, 4, 0, 0),
    "waimai_10k.parquet": (11987, 2, 1, 0),
    "watermelon3.csv": (17, 10, 3, 0),
    "watermelon3_gbk.csv": (17, 9, 2, 0),
    "winequality_red.csv": (1599, 12, 12, 0),
    "winequality_white.csv": (4898, 12, 12, 0),
}


@pytest.mark.parametrize("name", SHAPES)
def test_shape_types_and_gaps(public_data, read, name):
    table = read(public_data / name).table
    numeric = sum(dtype.is_numeric() for dtype in table.dtypes)
    assert (*table.shape, numeric, sum(table.null_count().row(0))) == SHAPES[name]


def test_messages_keep_their_quotes(public_data, read):
    path = public_data / "SMSSpamCollection"
    lines = path.read_bytes().decode().rstrip("\n").split("\n")
    assert read(path).table.rows() == [tuple(map(str.strip, line.split("\t"))) for line in lines]


def test_encodings(public_data, read):
    gbk, utf8 = (read(public_data / name).table for name in ("watermelon3_gbk.csv", "watermelon3.csv"))
    assert gbk.select("色泽", "好瓜").equals(utf8.select("色泽", "好瓜"))
    assert read(public_data / "spam.csv").table.filter(pl.col("v2").str.contains("£")).height > 200
