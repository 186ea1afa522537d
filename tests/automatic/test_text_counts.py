"""Word counts add, subtract and stay within their limit, under every method."""

import copy
from dataclasses import replace

import numpy as np
import pytest
from alike import assert_alike
from automatic.corpora import corpus

import plainbayes as pb
from plainbayes.errors import DataNote, InputError
from plainbayes.model.words.table import WordTable

pytestmark = pytest.mark.filterwarnings("ignore::plainbayes.errors.DataNote")


@pytest.fixture(params=["auto", "textbook", "bernoulli"])
def method(request):
    return request.param


def words(model):
    return model.model_.parts[0].vocabulary.words()


@pytest.mark.parametrize("seed", range(4))
def test_any_batches_or_shards_equal_one_pass(method, seed):
    random, (texts, y) = np.random.default_rng(seed), corpus(seed + 1, 200, n_classes=4)
    texts, weights = np.array(texts, object), random.random(200) * (random.random(200) > 0.1) if seed % 2 else None
    layout = pb.NaiveBayes(method=method).fit(*corpus(0, 100))
    whole, batched, merged = (layout.empty_copy() for _ in range(3))
    whole.partial_fit(texts, y, sample_weight=weights)
    for rows in np.split(random.permutation(200), np.sort(random.choice(np.arange(5, 200, 5), 12, replace=False))):
        batch = {"X": texts[rows], "y": y[rows], "sample_weight": None if weights is None else weights[rows]}
        batched.partial_fit(**batch)
        merged.merge(layout.empty_copy().partial_fit(**batch))
    for model in batched, merged:
        assert_alike(model.model_.parts, whole.model_.parts)
        np.testing.assert_allclose(model.predict_proba(texts), whole.predict_proba(texts), atol=1e-5)


@pytest.mark.parametrize("seed", range(4))
def test_forgetting_restores_the_model(method, seed):
    model = pb.NaiveBayes(method=method).fit(*corpus(0, 150))
    before, (texts, y) = copy.deepcopy(model), corpus(seed + 1, 80, n_classes=4)
    weights = np.random.default_rng(seed).lognormal(size=80) if seed % 2 else np.ones(80)
    model.partial_fit(texts, y, sample_weight=weights)
    assert len(words(model)) > len(words(before))
    for rows in slice(50, 80), slice(50):
        model.forget(texts[rows], y[rows], sample_weight=weights[rows])
    assert_alike(model.model_.parts, before.model_.parts)


def test_forgetting_what_was_never_learned_is_refused(method):
    texts, y = corpus(0, 100)
    model = pb.NaiveBayes(method=method).fit(texts, y).forget(texts[:1], y[:1])
    before = copy.deepcopy(model)
    for text, label in (texts[0], y[0]), ("unheard of", 0), (texts[1], (y[1] + 1) % 3):
        with pytest.raises(InputError, match="never learned"):
            model.forget([text], [label])
    assert_alike(model, before)


def test_new_words_and_classes_count_at_once(method):
    model = pb.NaiveBayes(method=method).fit(*corpus(0, 300))
    model.partial_fit([f"brand new topic number{n}" for n in range(100)], [7] * 100)
    assert model.predict(["a brand new topic"]).tolist() == [7]


def test_the_limit_keeps_the_commonest_words_and_says_so(method):
    texts, y = corpus(0, 600)
    with pytest.warns(DataNote, match="dropped from 'text' to stay within max_words=500"):
        model = pb.NaiveBayes(method=method, max_words=500).fit(texts[:300], y[:300])
    for start in range(300, 600, 20):
        model.partial_fit(texts[start : start + 20], y[start : start + 20])
        assert sum(map(len, model.model_.parts[0].runs)) <= 2 * 500
    assert len(words(model)) == 500
    assert {"w0", "w1 v1"} <= set(words(model))
    assert model.forget(texts[:100], y[:100]).score(*corpus(1, 300)) > 0.6


@pytest.mark.parametrize("most", [0, -1, 2.5, "many", None, True])
def test_a_bad_limit_is_refused(most):
    with pytest.raises(InputError, match="max_words"):
        pb.NaiveBayes(max_words=most).fit(["a b", "c d"], [0, 1])


def test_a_batch_is_not_merged_with_all_that_came_before(method, monkeypatch):
    merged, plus = [], WordTable.plus
    monkeypatch.setattr(WordTable, "plus", lambda one, other: merged.append(len(one) + len(other)) or plus(one, other))
    model = pb.NaiveBayes(method=method).fit(["a b", "c d"], [0, 1])
    for batch in range(256):
        model.partial_fit([f"x{batch} y{batch}"], [batch % 2])
    assert sum(merged) < 16 * len(words(model))  # one table would cost 128 times


def test_a_saved_model_predicts_the_same_and_a_damaged_table_is_caught(method, tmp_path):
    texts, y = corpus(0, 200)
    model = pb.NaiveBayes(method=method).fit(texts[:190], y[:190]).partial_fit(texts[190:], y[190:])
    model.save(tmp_path / "model.pbm")
    assert (pb.load(tmp_path / "model.pbm").predict_proba(texts) == model.predict_proba(texts)).all()
    table = model.model_.parts[0].table
    for damage in {"classes": table.classes + 1}, {"starts": table.starts[::-1]}, {"values": table.values[1:]}:
        with pytest.raises(ValueError, match="invalid word"):
            replace(table, **damage).check()
