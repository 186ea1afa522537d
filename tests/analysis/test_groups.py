"""Labels that are pure noise can only be told from another row of the same person, or from a copy."""

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import log_loss
from sklearn.pipeline import make_pipeline

import plainbayes as pb
from plainbayes.analysis.studies.dataset import Dataset
from plainbayes.analysis.studies.grouping import find_groups
from plainbayes.model.tables.kinds import GROUPING

pytestmark = pytest.mark.filterwarnings("ignore::plainbayes.DataNote")


def people(n_people, seed=0):
    random = np.random.default_rng(seed)
    columns = {f"x{n}": random.normal(size=n_people) for n in range(5)}
    return pl.DataFrame({**columns, "ward": random.choice([*"abcd"], n_people), "ill": random.random(n_people) < 0.5})


def visits(name, n_people=400, as_strings=False):
    ids = pl.Series(np.random.default_rng(1).permutation(n_people) * 7)
    once = people(n_people).with_columns((("P" + ids.cast(pl.String)) if as_strings else ids).alias(name))
    table = pl.concat([once.with_columns(age=pl.col("x0").round() + year) for year in range(3)])
    return table.drop("ill"), table["ill"]


@pytest.mark.parametrize(("name", "as_strings"), [("patient_id", False), ("EmployeeNumber", False), ("姓名", True)])
def test_rows_of_one_person_flatter_neither_the_score_nor_the_model(name, as_strings):
    X, y = visits(name, as_strings=as_strings)
    assert pb.evaluate(pb.NaiveBayes(), X, y).accuracy < 0.58
    model, new = pb.NaiveBayes().fit(X, y), people(1000, seed=5).with_columns(age=0.0)
    assert model.left_out_ == {name: GROUPING} and model.class_count_.sum() == len(y)
    assert log_loss(new["ill"], model.predict_proba(new)) < 0.71


def test_a_placeholder_among_the_ids_does_not_hide_the_groups():
    X, y = visits("patient_id", 2000, as_strings=True)
    X = X.with_columns(X["patient_id"].clone().scatter(np.arange(0, 240), "unknown"))
    assert pb.NaiveBayes().fit(X, y).left_out_ == {"patient_id": GROUPING}


@pytest.mark.parametrize("name", ["amount_paid", "body_mass_index", "lymph node number"])
def test_a_measurement_that_copies_share_is_no_id(name):
    once = people(600)
    measured = (np.random.default_rng(1).normal(size=600) * 1000 + 4000 * once["ill"].to_numpy()).round()
    table = pl.concat([once.with_columns(pl.Series(name, measured))] * 2)
    assert not pb.NaiveBayes().fit(table.drop("ill"), table["ill"]).left_out_


def test_products_are_remembered():
    X, y = visits("product_id", as_strings=True)
    assert not pb.NaiveBayes().fit(X, y).left_out_


def test_an_ignored_column_is_not_refused_for_what_it_holds():
    table = people(100).with_columns(user=pl.struct("x0", "ward"))
    for X in table.drop("ill"), table.drop("ill").to_pandas():
        assert pb.evaluate(pb.NaiveBayes(kinds={"user": "ignore"}), X, table["ill"]).rows == 100


def test_copies_outside_the_sample_do_not_make_the_model_overconfident(monkeypatch):
    monkeypatch.setattr("plainbayes.model.recipe._SAMPLE_ROWS", 4000)
    table, new = pl.concat([people(3000)] * 8), people(2000, seed=5)
    model = pb.NaiveBayes().fit(table.drop("ill"), table["ill"])
    assert log_loss(new["ill"], model.predict_proba(new)) < 0.72


def test_the_rivals_are_not_flattered_either():
    result = pb.compare(*visits("patient_id"), models=["textbook", "tree"])
    assert all(entry.accuracy < 0.58 for entry in result.models.values())


def test_a_kind_names_the_groups_or_keeps_the_column():
    X, y = visits("who")
    model = pb.NaiveBayes(kinds={"who": "group"})
    assert pb.evaluate(model, X, y).accuracy == pb.evaluate(make_pipeline(model), X, y).accuracy < 0.58
    assert pb.evaluate(pb.NaiveBayes(kinds={"id": "category"}), X.rename({"who": "id"}), y).accuracy > 0.9
    with pytest.raises(pb.InputError, match="Only one column"):
        pb.NaiveBayes(kinds={"who": "group", "ward": "group"}).fit(X, y)


def test_rows_without_an_id_are_each_alone():
    X = pl.DataFrame({"who": [7, None, 7, None], "x": [1.0, 2, 3, 4]})
    assert find_groups(Dataset.of(X, [0, 1, 0, 1]), None, pb.NaiveBayes(kinds={"who": "group"})).tolist() == [
        0,
        1,
        0,
        3,
    ]


def test_columns_that_only_look_like_groups_stay_evidence():
    random = np.random.default_rng(0)
    shop, index = random.integers(40, size=3000), random.integers(600, size=3000)
    X = people(3000).drop("ill").with_columns(shop_id=shop, mass_index=index, order_id=random.integers(900, size=3000))
    for y in shop % 2, index > 300:
        assert not pb.NaiveBayes().fit(X, y).left_out_


@pytest.mark.parametrize("n_copied", [100, 500])
def test_copies_of_a_row_stay_together_and_do_not_narrow_the_interval(n_copied):
    once = people(500)
    table = pl.concat([once, once.head(n_copied)])
    for options in {}, {"split": (50, 50)}:
        result = pb.evaluate(pb.NaiveBayes(), table.drop("ill"), table["ill"], **options)
        assert result.accuracy < 0.58 and result.effective_rows < 510 / (1 + len(options))


def test_rows_that_are_equal_by_chance_are_parted():
    random = np.random.default_rng(0)
    party = random.random(500) < 0.5
    votes = (random.random((500, 16)) < 0.08) ^ party[:, None]  # columns that go together, so that many rows recur
    assert len(np.unique(votes, axis=0)) < 300
    assert find_groups(Dataset.of(votes, party), None, None).tolist() == list(range(500))


def test_a_file_larger_than_the_sample_has_its_groups_found(tmp_path, monkeypatch):
    monkeypatch.setattr("plainbayes.model.sampling.SAMPLE_ROWS", 1500)
    X, y = visits("patient_id", 2000)
    X.with_columns(y).write_csv(tmp_path / "visits.csv")
    model, new = pb.NaiveBayes().fit(tmp_path / "visits.csv", "ill"), people(1000, seed=5).with_columns(age=0.0)
    assert model.left_out_ == {"patient_id": GROUPING} and model.class_count_.sum() == 6000
    assert log_loss(new["ill"], model.predict_proba(new)) < 0.71


def test_a_comment_that_only_one_class_has_gives_it_away():
    table = people(300)
    comments = [f"left for better pay in week {row}" if ill else None for row, ill in enumerate(table["ill"])]
    result = pb.evaluate(pb.NaiveBayes(), table.drop("ill").with_columns(comment=pl.Series(comments)), table["ill"])
    assert any("'comment' nearly gives away" in warning for warning in result.warnings)
