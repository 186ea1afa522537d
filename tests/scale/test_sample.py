import numpy as np
import polars as pl
import pytest
from alike import assert_alike

from plainbayes.model.recipe import Recipe
from plainbayes.model.sampling import row_keys, sampled_rows
from plainbayes.scale.examples import Examples
from plainbayes.scale.holdout import fit_holding_out

pytestmark = [pytest.mark.usefixtures("small_memory"), pytest.mark.filterwarnings("ignore::plainbayes.DataNote")]


def examples_of(**columns):
    return Examples.to_train(pl.LazyFrame(columns), "y")


def test_the_sample_is_spread_over_the_input_and_has_every_class():
    y = np.repeat([0, 1, 2, 3], [30_000, 19_800, 197, 3])
    sample = examples_of(place=np.arange(len(y)), y=y).sample()
    assert (sample.n_rows, sample.is_whole, len(sample.uniform.y)) == (50_000, False, 1000)
    assert np.bincount(sample.rows.y)[2:].tolist() == [25, 3]
    assert np.bincount(sample.uniform.X["place"] // 10_000).min() > 160
    assert sample.rows.X["place"].to_list() == sampled_rows(row_keys(0, len(y)), y, 1000).tolist()


def test_long_texts_and_endless_labels_do_not_swell_the_sample(monkeypatch):
    assert len(examples_of(x=np.ones(50_000), y=np.arange(50_000)).sample().keys) == 1000
    monkeypatch.setattr("plainbayes.model.sampling.SAMPLE_BYTES", 1 << 20)
    texts = [f"{number} " + "word " * 1000 for number in range(2000)]
    assert 0.8 < examples_of(text=texts, y=np.arange(2000) % 2).sample().rows.X.estimated_size("mb") < 1.2


def test_labels_can_be_prepared_batch_by_batch():
    frame = pl.LazyFrame({"x": np.arange(9000), "mark": np.arange(9000) % 20})
    examples = Examples.to_train(frame, "mark", prepare=lambda marks: marks >= 15, target_type="number")
    assert sum(batch.y.sum() for batch in examples) == 2250


def held_out(recipe, examples):
    model, tested, held = fit_holding_out(recipe, examples, examples.sample())
    return model, tested, held, (tested.predict(held.X) == held.y.to_numpy()).mean()


@pytest.mark.parametrize("method", ["auto", "textbook"])
def test_held_rows_are_left_out_of_one_model_and_added_to_the_other(method, orders):
    frame = orders.drop("remark")
    model, tested, held, _ = held_out(Recipe(method), Examples.to_train(frame.lazy(), "outcome"))
    assert (len(held.y), tested.class_count.sum()) == (250, 5750)
    assert_alike(model, model.counted(*model.accept(frame, frame["outcome"])))
    np.testing.assert_array_equal(tested.learn(*tested.accept(*held)).class_count, model.class_count)


def test_the_labels_of_held_rows_have_no_part_in_the_tested_model():
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, 5000)
    x = rng.normal(y, 1)
    _, tested, held, _ = held_out(Recipe(), examples_of(x=x, y=y))
    _, other, _, _ = held_out(Recipe(), examples_of(x=x, y=np.where(np.isin(x, held.X["x"]), 1 - y, y)))
    assert_alike(tested, other, rtol=0, atol=0)


@pytest.mark.parametrize("method", ["auto", "textbook"])
def test_copies_of_a_document_cannot_raise_the_score(method):
    rng = np.random.default_rng(0)
    texts = np.array([" ".join(f"word{n}" for n in rng.integers(0, 50_000, 8)) for _ in range(600)])
    y, rows = rng.integers(0, 2, 600), rng.integers(0, 600, 12_000)  # nothing to learn but the documents themselves
    written = np.where(rng.random(len(rows)) < 0.5, texts[rows], np.char.upper(texts[rows]))
    examples = examples_of(text=written, time=rng.random(len(rows)), y=y[rows])
    model, tested, held, accuracy = held_out(Recipe(method), examples)
    assert accuracy < 0.65
    assert tested.class_count.sum() == (~np.isin(texts[rows], held.X["text"].str.to_lowercase())).sum()
    assert model.class_count.sum() == len(rows)


def test_a_few_stock_sentences_are_not_held_out_whole():
    y = np.arange(5000) % 2
    texts = np.array(["the parcel came on time and in one piece", "the parcel was late and the box was open"])[y]
    assert held_out(Recipe(), examples_of(text=texts, y=y))[-1] == 1
