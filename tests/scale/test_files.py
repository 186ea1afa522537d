import subprocess
import sys
import warnings

import numpy as np
import polars as pl
import pytest
from alike import assert_alike

import plainbayes as pb
from plainbayes.files.source import Source

pytestmark = pytest.mark.filterwarnings("ignore::plainbayes.DataNote")
DROP_INS = [pb.GaussianNB, pb.MultinomialNB, pb.ComplementNB, pb.BernoulliNB, pb.CategoricalNB]


@pytest.fixture
def save(tmp_path):
    def save(frame, name="orders.csv"):
        (frame.write_csv if name.endswith(".csv") else frame.write_parquet)(tmp_path / name)
        return tmp_path / name

    return save


def split(frame):
    return frame.drop("outcome"), frame["outcome"]


def notes_of(call):
    with warnings.catch_warnings(record=True, action="always") as caught:
        call()
    return [str(warning.message) for warning in caught]


@pytest.mark.parametrize("method", ["auto", "textbook", "categorical"])
def test_every_form_of_a_small_input_gives_the_model_of_the_frame(method, orders, save):
    expected = pb.NaiveBayes(method=method).fit(*split(orders))
    halves = [save(orders[:3000], "first.csv"), save(orders[3000:], "second.csv")]
    for data in save(orders), str(save(orders, "orders.parquet")), halves, orders.lazy():
        model = pb.NaiveBayes(method=method).fit(data, "outcome")
        assert_alike(model, expected)
        np.testing.assert_allclose(model.predict_proba(data), expected.predict_proba(orders))
    assert_alike(pb.NaiveBayes(method=method).fit(list(map(str, halves)), -1), expected)


@pytest.mark.parametrize("method", ["auto", "textbook"])
def test_a_large_sorted_file_is_counted_whole_in_two_passes(method, orders, save, small_memory):
    shares = []
    model = pb.NaiveBayes(method=method).fit(Source(save(orders), progress=shares.append), "outcome")
    assert len(shares) > 10
    assert shares.count(1) == 2
    assert model.class_count_.tolist() == orders["outcome"].value_counts().sort("outcome")["count"].to_list()
    assert_alike(model, model.empty_copy().partial_fit(*split(orders)))
    assert model.score(*split(orders)) > pb.NaiveBayes(method=method).fit(*split(orders)).score(*split(orders)) - 0.02
    assert (model.predict(orders[-12:]) == "stolen").mean() > 0.5


def test_a_large_table_gives_the_model_of_the_frame(orders, save):
    large = orders.drop("remark").sample(260_000, with_replacement=True, seed=0).sort("outcome")
    assert_alike(pb.NaiveBayes().fit(save(large), "outcome"), pb.NaiveBayes().fit(*split(large)))


def test_a_last_cell_may_change_a_columns_type(save, small_memory):
    codes = pl.DataFrame({"code": [*"1212" * 5000, "A", "B"], "outcome": [*"abab" * 5000, "a", "b"]})
    model = pb.NaiveBayes(method="textbook").fit(save(codes), "outcome")
    assert_alike(model, pb.NaiveBayes(method="textbook").fit(*split(codes)))


@pytest.mark.parametrize("kind", DROP_INS)
def test_the_matrix_models_stream_too(kind, save, small_memory):
    rng = np.random.default_rng(0)
    y = np.sort(rng.integers(0, 3, 9000))
    frame = pl.DataFrame(rng.poisson(1 + y[:, None], (9000, 4)), list("abcd")).with_columns(outcome=y)
    path, expected = save(frame), kind().fit(*split(frame))
    assert_alike(kind().fit(path, "outcome"), expected)
    assert expected.score(path, "outcome") == pytest.approx(expected.score(*split(frame)))

    nameless = kind().fit(frame.to_numpy()[:10, :4], [0, 1, 2, 0, 0, 0, 0, 0, 0, 0])
    before = nameless.model_
    assert_alike(nameless.partial_fit(path, "outcome").forget(path, "outcome"), before)
    unlabelled = save(frame.drop("outcome"), "new.csv")
    np.testing.assert_array_equal(nameless.predict(unlabelled), nameless.predict(frame.to_numpy()[:, :4]))


def test_a_weight_column_and_rows_without_a_label(orders, save, small_memory):
    weights = np.random.default_rng(0).random(len(orders))
    frame = orders.with_columns(pl.when(pl.int_range(pl.len()) % 3 > 0).then("outcome"), w=weights)
    model, known = pb.NaiveBayes(method="textbook"), frame.drop_nulls("outcome")
    notes = notes_of(lambda: model.fit(save(frame), "outcome", sample_weight="w"))
    assert notes == ["Rows with no label in 'outcome', skipped: 2,000"]
    assert_alike(model, pb.NaiveBayes(method="textbook").fit(*split(known.drop("w")), known["w"]))
    assert model.score(save(frame), "outcome", "w") == pytest.approx(model.score(*split(known), known["w"]))


@pytest.mark.parametrize("method", ["auto", "textbook"])
def test_a_file_can_be_added_and_forgotten(method, orders, save, small_memory):
    old, new = orders[:4000], orders[4000:]
    model = pb.NaiveBayes(method=method).fit(*split(old))
    before = model.model_
    untidy = save(new.with_columns(pl.col("shop", "outcome").str.to_uppercase()).select(reversed(new.columns)))
    model.partial_fit(untidy, "outcome")
    assert model.classes_.tolist() == ["STOLEN", "kept", "returned"]
    expected = orders.with_columns(pl.col("outcome").replace("stolen", "STOLEN"))
    assert_alike(model, model.empty_copy().partial_fit(*split(expected)))
    assert_alike(model.forget(untidy, "outcome"), before, atol=1e-6)
    before = model.model_
    with pytest.raises(pb.InputError, match="never learned"):
        model.forget(save(pl.concat([old, old[-1:]])), "outcome")
    assert model.model_ is before


@pytest.mark.parametrize(
    ("classes", "written"),
    [([1, 2], ["1.0", "2.0"]), ([False, True], ["FALSE", "true"]), (["1", "x"], ["1", "1"]), ([1.0, 2.0], ["1", "2"])],
)
def test_a_files_labels_meet_the_models_classes(classes, written, save):
    model = pb.NaiveBayes(method="textbook").fit(pl.DataFrame({"size": [1.0, 2.0]}), classes)
    model.partial_fit(save(pl.DataFrame({"size": [1.5, 2.5], "outcome": written})), "outcome")
    assert model.classes_.tolist() == classes
    assert model.class_count_.sum() == 4


def test_stored_types_name_the_same_categories_as_in_a_frame(save):
    frame = pl.DataFrame({"member": [True, False] * 20, "grade": [1.0, 2.5] * 20, "outcome": ["a", "b"] * 20})
    model = pb.NaiveBayes(method="textbook", kinds={"grade": "category"}).fit(*split(frame))
    before = model.model_
    for path in save(frame), save(frame, "orders.parquet"):
        assert_alike(model.partial_fit(path, "outcome").forget(*split(frame)), before)


def test_a_note_is_given_once_with_its_total(orders, save, small_memory):
    model, path = pb.NaiveBayes().fit(*split(orders)), save(orders.with_columns(shop=pl.lit("moon")))
    assert notes_of(lambda: model.predict(path)) == [
        "Cells of 'shop' with a category that the model has not seen, read as unknown: 6,000"
    ]


def test_names_that_polars_takes_for_patterns(orders, save, small_memory):
    odd = pl.DataFrame(dict(zip(["*", "^.*$", "shop", "^r.*$", "outcome"], orders.get_columns(), strict=True)))
    model = pb.NaiveBayes().fit(save(odd), "outcome")
    assert list(model.kinds_) == odd.columns[:4]
    assert model.partial_fit(save(odd), "outcome").class_count_.sum() == 2 * len(odd)


def test_a_file_with_no_rows_has_no_predictions(orders, save):
    assert pb.NaiveBayes().fit(*split(orders)).predict_proba(save(orders[:0])).shape == (0, 3)


def test_mistakes_are_named_and_change_nothing(orders, save, small_memory):
    model, path = pb.NaiveBayes(method="multinomial").fit(*split(orders.drop("price"))), save(orders)
    late = pl.when(pl.int_range(pl.len()) == 5000).then(-1).otherwise(1)
    before, mistakes = (
        model.model_,
        {
            "Did you mean 'outcome'": (path, "outcom"),
            "names of its columns": (path, orders["outcome"]),
            "is a feature of the model": (path, "shop"),
            "both the target and the weight": (path, "outcome", None, "outcome"),
            "row 5,001 has -1 in 'w'": (save(orders.with_columns(w=late), "weights.csv"), "outcome", None, "w"),
            "Negative.*counted after the first": (save(orders.with_columns(items=late), "negative.csv"), "outcome"),
            "No row has a label": (save(orders.with_columns(outcome=None), "blank.csv"), "outcome"),
            "no rows": (save(orders[:0], "empty.csv"), "outcome"),
        },
    )
    for message, arguments in mistakes.items():
        with pytest.raises(pb.InputError, match=message):
            model.partial_fit(*arguments)
    with pytest.raises(pb.InputError, match="Put documents in a list"):
        model.predict("a parcel that never came " * 100)
    assert model.model_ is before


def test_streaming_needs_no_scikit_learn(orders, save):
    program = (
        "import sys; from plainbayes.model.recipe import Recipe; from plainbayes.scale import examples, fitting; "
        "fitting.fit(Recipe(), examples.Examples.to_train(sys.argv[1], -1)); assert 'sklearn' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program, save(orders)], check=True)
