"""The automatic model is counts: they add, subtract, leave a row out, and survive a file."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from alike import assert_alike

import plainbayes as pb
from plainbayes.errors import DataNote, InputError
from plainbayes.model.automatic.grids import Grids
from plainbayes.model.automatic.held_out import Fingerprints, hold_out
from plainbayes.model.automatic.joint import OwnShapes, SharedShape
from plainbayes.model.automatic.weights import Penalty, WeightFit
from plainbayes.model.inputs.labels import read_labels

pytestmark = pytest.mark.filterwarnings("ignore::plainbayes.errors.DataNote")


@pytest.fixture
def model(people):
    return pb.NaiveBayes().fit(people[0][:1000], people[1][:1000])


def test_batches_and_shards_equal_one_pass(people, model):
    X, y = people
    y = np.where(np.arange(len(y)) > 2900, "maybe", y)
    whole = model.empty_copy().partial_fit(X, y)
    shards = [model.empty_copy().partial_fit(X[rows], y[rows]) for rows in (slice(2000, None), slice(1000, 2000))]
    model.merge(shards[0]).merge(shards[1])
    assert_alike(model, whole)
    np.testing.assert_allclose(model.predict_proba(X), whole.predict_proba(X))
    assert model.classes_.tolist() == ["maybe", "no", "yes"]


def test_forgetting_takes_new_classes_and_categories_away_again(people, model):
    X, before = people[0][1000:].with_columns(job=pl.lit("pilot")), model.model_
    y, weights = np.resize(["no", "other"], len(X)), np.linspace(0.1, 3, len(X))
    assert_alike(model.partial_fit(X, y, sample_weight=weights).forget(X, y, weights), before, atol=1e-7)


def test_a_new_category_becomes_evidence(people, model):
    X = people[0][1000:1200].with_columns(town=pl.lit("new"))
    before = model.predict_proba(X)[:, 0].mean()
    assert model.partial_fit(X, ["no"] * len(X)).predict_proba(X)[:, 0].mean() > before + 0.2


def test_rows_that_were_never_learned_cannot_be_forgotten(people, model):
    before = model.model_
    with pytest.raises(InputError, match="never learned"):
        model.forget(people[0][1000:1100], people[1][1000:1100])
    assert model.model_ is before


def test_another_layout_cannot_be_merged(people, model):
    with pytest.raises(InputError, match="empty_copy"):
        model.merge(pb.NaiveBayes().fit(people[0][1000:], people[1][1000:]))


def test_it_says_when_a_refit_is_due(people):
    X, y = people
    with pytest.warns(DataNote, match="small first batch"):
        model = pb.NaiveBayes().partial_fit(X[:60], y[:60])
    with pytest.warns(DataNote, match="over 10 times the rows"):
        model.partial_fit(X[60:], y[60:])


def test_a_saved_model_predicts_and_learns_the_same(people, model, tmp_path):
    X, y = people
    model.save(tmp_path / "model.pbm")
    loaded = pb.load(tmp_path / "model.pbm")
    np.testing.assert_array_equal(loaded.predict_proba(X), model.predict_proba(X))
    assert_alike(loaded.partial_fit(X, y), model.partial_fit(X, y))


def test_checks_catch_what_a_kernel_would_trust(model):
    part = model.model_.parts[0]
    grids = next(block for block in part.blocks if isinstance(block, Grids))
    for damaged in [
        replace(part, counts=part.counts[:, :-1]),
        replace(part, blocks=(replace(grids, splits=grids.splits + np.int32(50)),)),
        replace(part, blocks=(replace(grids, counts=grids.counts[:1]),)),
        replace(grids, counts=grids.counts[:, 1:]),
        replace(grids, weights=np.append(grids.weights, 1)),
        replace(part.features.bins, n_edges=part.features.bins.n_edges + 1),
    ]:
        with pytest.raises(ValueError, match="invalid"):
            damaged.check()


def distinct_rows(y):
    labels = read_labels(y, len(y))
    return labels, hold_out(Fingerprints(np.arange(len(y), dtype=np.uint64), np.full(len(y), -50.0)), labels)


def test_held_out_terms_are_those_of_a_count_without_the_row():
    random = np.random.default_rng(0)
    codes, (labels, held) = random.integers(6, size=(2, 200), dtype=np.int32), distinct_rows(np.arange(200) % 3)
    grids = Grids.empty(np.array([[[0, 0, 2], [1, 4, 4]]]), 1, 4.0).with_classes(np.full(3, -1))
    grids = grids.counted(codes, labels.codes, labels.weights)
    terms = grids.held_out_terms(codes.take(held.rows, axis=1), held, labels.totals)
    answers = np.array([codes[0] <= 2, codes[1] == 4])
    for place, row in enumerate(held.rows):
        shares, inside = labels.totals / 200, np.arange(200) != row
        for level in range(2):
            inside &= answers[level] == answers[level, row]
            finer = (np.bincount(labels.codes[inside], minlength=3) + 4 * shares) / (inside.sum() + 4)
            np.testing.assert_allclose(terms[level, :, place], np.log(finer / shares), atol=1e-5)
            shares = finer


@pytest.mark.parametrize("kind", [SharedShape, OwnShapes])
def test_joint_terms_are_gaussian_log_densities(kind):
    from scipy.stats import multivariate_normal

    random, (labels, _) = np.random.default_rng(0), distinct_rows(np.arange(300) % 2)
    codes = (random.integers(8, size=(3, 300)) + labels.codes * [[1], [3], [0]]).astype(np.int32)
    block = kind.empty([(feature, np.arange(12.0)) for feature in range(3)]).with_classes(np.full(2, -1))
    block = block.counted(codes, labels.codes, labels.weights)
    groups = [codes[:, labels.codes == label] for label in range(2)]
    own = [np.cov(group, bias=True) for group in groups]
    pooled, densities = np.mean(own, axis=0), []
    for group, covariance in zip(groups, own, strict=True):
        shape = (15 * covariance + pooled) / 16 + 0.03 * np.eye(3) if kind is OwnShapes else pooled + 0.06 * np.eye(3)
        densities.append(multivariate_normal(group.mean(axis=1), shape).logpdf(codes.T))
    scores = block.scores(codes, block.parameters(1.0))[:, 0]
    np.testing.assert_allclose(scores[1] - scores[0], densities[1] - densities[0], atol=1e-6)


def test_the_weight_fit_finds_the_bounded_optimum():
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    random = np.random.default_rng(0)
    terms = random.normal(size=(4, 3, 2000)).astype(np.float32)
    y = (np.tensordot([1.0, 0.4, 0.0, -0.5], terms, 1) + random.gumbel(size=(3, 2000))).argmax(axis=0)
    labels, held = distinct_rows(y)
    fit = WeightFit(held, labels.totals, labels.totals)
    fit.add(terms[:, :, held.rows], Penalty())
    fit.solve()

    def loss(point):
        scores = np.tensordot(point[:4], terms, 1) + (np.log(labels.totals) + point[4:])[:, None]
        return point @ point / 2 - log_softmax(scores, axis=0)[y, np.arange(2000)].sum()

    best = minimize(loss, np.zeros(7), bounds=[(0, None)] * 4 + [(None, None)] * 3).x
    np.testing.assert_allclose(fit.weights, best[:4], atol=0.01)
    assert fit.weights[3] == 0


def test_the_reasons_add_up_and_name_the_columns_that_matter(people):
    X, y = people
    explanation = pb.NaiveBayes().fit(X, y).explain(X[:300])
    sums = explanation.contributions.group_by("row").agg(pl.sum("contribution")).sort("row")["contribution"]
    np.testing.assert_allclose(explanation.rows["base"] + sums, explanation.rows["log_odds"], atol=1e-5)
    sizes = dict(explanation.contributions.group_by("column").agg(pl.col("contribution").abs().mean()).rows())
    assert sizes["income"] < min(sizes["age"], sizes["town"], sizes["joined"]) / 3
