"""Counts add: what every model promises of partial_fit, forget, merge and empty_copy."""

import pickle
from copy import copy
from functools import cache, partial, reduce
from typing import Any, NamedTuple

import numpy as np
import polars as pl
import pytest
from alike import assert_alike
from scipy import sparse

import plainbayes as pb
from plainbayes.model.recipe import METHODS

pytestmark = pytest.mark.filterwarnings("ignore::plainbayes.DataNote")

N_ROWS = 240
SEEDS = range(3)
WEIGHTS = {
    "unweighted": lambda rng, n: None,
    "fractions": lambda rng, n: rng.random(n) * (rng.random(n) > 0.1),
    "uneven": lambda rng, n: 10 ** rng.uniform(-2, 2, n),
}


def with_gaps(rng, values):
    return np.where(rng.random(values.shape) < 0.1, np.nan, values)


def measurements(rng, y):
    """Plain, mostly zero, far from zero, tiny and constant."""
    noise = rng.normal(y[:, None], 1, (len(y), 4))
    columns = noise[:, 0], noise[:, 1] * (noise[:, 1] > 2), 1.7e9 + 60 * noise[:, 2], 1e-6 * noise[:, 3]
    return with_gaps(rng, np.column_stack([*columns, np.full(len(y), 0.1)]))


def amounts(rng, y):
    """Counts, and fractions of them such as TF-IDF gives."""
    return rng.poisson(np.linspace(0.01, 1, 8) * (1 + y[:, None])) * np.where(np.arange(8) % 2, rng.random(8), 1)


def codes(rng, y):
    return with_gaps(rng, rng.poisson(1.0 + y[:, None], (len(y), 4)))


def documents(rng, y):
    words = np.array([*(f"word{number}" for number in range(400)), "不", "喜欢", "café"])
    texts = [" ".join(words[-(rng.zipf(1.4, rng.integers(4, 12)) + 3 * code) % len(words)]) for code in y]
    return pl.Series("text", [None if rng.random() < 0.05 else text for text in texts])


def table(rng, y, method):
    noise = rng.normal(y[:, None], 1, (len(y), 3))
    numbers = {"size": noise[:, 0], "weight": noise[:, 0] + noise[:, 1] * (1 + y) / 4, "stamp": 1.7e9 + noise[:, 2]}
    if method in ("multinomial", "complement"):
        numbers = {"size": rng.poisson(1 + y), "weight": np.abs(noise[:, 1])}
    else:
        numbers = {name: with_gaps(rng, values) for name, values in numbers.items()}
    towns = [None if rng.random() < 0.1 else f"town{code + rng.zipf(1.5) % 60}" for code in y]
    return pl.DataFrame({**numbers, "town": towns, "member": noise[:, 2] > 1, "text": documents(rng, y)})


def as_sparse(make):
    return lambda rng, y: sparse.csr_array(make(rng, y))


MATRICES = {
    pb.GaussianNB: measurements,
    pb.MultinomialNB: amounts,
    pb.ComplementNB: amounts,
    pb.BernoulliNB: lambda rng, y: with_gaps(rng, amounts(rng, y)),
    pb.CategoricalNB: codes,
}
MODELS = {
    **{kind.__name__: (kind, make) for kind, make in MATRICES.items()},
    **{f"sparse {kind.__name__}": (kind, as_sparse(make)) for kind, make in MATRICES.items() if make is not codes},
    **{method: (partial(pb.NaiveBayes, method=method), partial(table, method=method)) for method in METHODS},
    **{f"{method} text": (partial(pb.NaiveBayes, method=method), documents) for method in ("auto", "textbook")},
}


class Case(NamedTuple):
    fitted: Any
    X: Any
    y: np.ndarray
    weights: np.ndarray | None

    def rows(self, chosen):
        chosen = np.asarray(chosen)
        weights = None if self.weights is None else self.weights[chosen]
        return {"X": self.X[chosen], "y": self.y[chosen], "sample_weight": weights}

    def model_of(self, chosen):
        """These rows counted in one pass, under the layout of all."""
        return self.fitted.empty_copy().partial_fit(**self.rows(chosen))

    def whole(self):
        return copy(self.fitted)

    def assert_holds(self, model, chosen):
        """The same statistics as a fresh count, the same answers, and a file that loads."""
        expected = self.model_of(chosen)
        cores = [core.with_classes(core.classes[core.class_count > 0]) for core in (model.model_, expected.model_)]
        assert_alike(*cores, rtol=1e-6, atol=1e-7)
        rows = self.rows(chosen)["X"]
        np.testing.assert_allclose(*(core.probabilities(rows) for core in cores), atol=1e-5)
        for record in model.model_, *model.model_.parts:
            record.check()


@cache
def make_case(name, weighting, seed=0, n_rows=N_ROWS):
    (kind, make), rng = MODELS[name], np.random.default_rng(seed)
    y = rng.choice(3, n_rows, p=[0.55, 0.35, 0.1])
    X, labels, weights = make(rng, y), np.array(["a", "b", "c"])[y], WEIGHTS[weighting](rng, n_rows)
    return Case(kind().fit(X, labels, weights), X, labels, weights)


@pytest.fixture(params=[(name, weighting) for name in MODELS for weighting in WEIGHTS], ids=", ".join)
def case(request):
    return make_case(*request.param)


def batches(case, seed):
    """All rows in a random order, or for one seed by class, cut at random. Some batches have one row."""
    rng = np.random.default_rng(seed)
    order = rng.permutation(N_ROWS) if seed else np.argsort(case.y)[::-1]
    return np.split(order, np.unique([1, 2, *rng.integers(3, N_ROWS, 4)]))


def test_any_split_and_order_of_batches_equals_one_pass(case):
    assert_alike(case.model_of(range(N_ROWS)), case.fitted)
    for seed in SEEDS:
        model = case.fitted.empty_copy()
        for rows in batches(case, seed):
            model.partial_fit(**case.rows(rows))
        assert_alike(model, case.fitted)


def test_merged_shards_equal_the_whole(case):
    for seed in SEEDS:
        shards = [pickle.loads(pickle.dumps(case.model_of(rows))) for rows in batches(case, seed)]
        last = shards[-1].model_
        left, right = (reduce(type(case.fitted).merge, half) for half in (shards[:2], shards[2:]))
        assert_alike(right.merge(case.fitted.empty_copy()).merge(left), case.fitted)
        assert shards[-1].model_ is last


def test_forgetting_batch_after_batch_restores_each_earlier_model(case):
    for seed in SEEDS:
        model, left = case.whole(), batches(case, seed)
        while len(left) > 3:
            model.forget(**case.rows(left.pop()))
            case.assert_holds(model, np.concatenate(left))


def test_all_but_one_row_of_each_class_can_be_forgotten(case):
    usable = np.ones(N_ROWS, bool) if case.weights is None else case.weights > 0
    for seed in SEEDS:
        rng = np.random.default_rng(seed)
        kept = [rng.choice(np.flatnonzero(usable & (case.y == label))) for label in "abc"]
        model = case.whole().forget(**case.rows(np.setdiff1d(range(N_ROWS), kept)))
        while kept:
            case.assert_holds(model, kept)
            model.forget(**case.rows([kept.pop()]))
        assert_alike(model, model.empty_copy(), atol=0)


def test_a_whole_class_and_everything_can_be_forgotten_and_learned_again(case):
    gone = np.flatnonzero(case.y == "b")
    model = case.whole().forget(**case.rows(gone))
    assert model.classes_.tolist() == ["a", "c"]
    case.assert_holds(model, np.flatnonzero(case.y != "b"))
    model = case.whole().forget(**case.rows(range(N_ROWS)[::-1]))
    assert_alike(model, case.fitted.empty_copy(), atol=0)
    with pytest.raises(pb.InputError, match="holds no rows"):
        model.predict(case.X)
    assert_alike(model.partial_fit(**case.rows(range(N_ROWS))), case.fitted)


@pytest.mark.parametrize("name", MODELS)
def test_a_long_run_of_single_rows_with_fractional_weights(name):
    case = make_case(name, "uneven")
    model, order = case.whole(), np.random.default_rng(1).permutation(N_ROWS)
    for place, row in enumerate(order):
        if place == N_ROWS - 10:
            case.assert_holds(model, order[place:])
        model.forget(**case.rows([row]))
    assert_alike(model, model.empty_copy(), atol=0)


@pytest.mark.parametrize("name", [kind.__name__ for kind in MATRICES])
def test_rounding_from_many_rows_does_not_stop_the_last_from_being_forgotten(name):
    case = make_case(name, "unweighted", n_rows=300_000)
    case = case._replace(weights=np.full(300_000, 0.1))  # whose sum errs in one direction
    model = case.model_of(range(300_000)).forget(**case.rows(range(30, 300_000)))
    np.testing.assert_allclose(
        model.predict_proba(case.X[:30]), case.model_of(range(30)).predict_proba(case.X[:30]), atol=1e-3
    )
    for row in range(30):
        model.forget(**case.rows([row]))
    assert_alike(model, model.empty_copy(), atol=0)


def test_rows_that_were_never_learned_are_refused(case):
    half = np.arange(N_ROWS // 2)
    model = case.whole().forget(**case.rows(half))
    before, heavy = model.model_, {**case.rows(half + N_ROWS // 2), "sample_weight": 1000}
    for rows in case.rows(range(N_ROWS)), heavy, {**case.rows([0]), "y": ["z"]}:
        with pytest.raises(pb.InputError, match="never learned"):
            model.forget(**rows)
    assert model.model_ is before
    case.assert_holds(model, half + N_ROWS // 2)


@pytest.mark.parametrize("name", MODELS)
def test_other_rows_of_the_same_weight_are_refused(name):
    case = make_case(name, "fractions")
    rows = np.flatnonzero(case.y == "a")
    learned, other = ({**case.rows(half), "sample_weight": 0.3} for half in (rows[:40], rows[40:80]))
    with pytest.raises(pb.InputError, match="never learned"):
        case.fitted.empty_copy().partial_fit(**learned).forget(**other)


@pytest.mark.parametrize("name", MODELS)
def test_a_refused_call_leaves_the_model_as_it_was(name):
    case = make_case(name, "unweighted")
    model, rows = case.whole(), case.rows(range(20))
    saved = pickle.dumps(model.model_)
    wrong = [
        {**rows, "y": rows["y"][1:]},
        {**rows, "y": [None, *rows["y"][1:]]},
        {**rows, "y": np.arange(20) % 2},
        {**rows, "sample_weight": np.append(np.ones(19), -1)},
        {**rows, "X": np.ones((20, 30))},
    ]
    for arguments in wrong:
        for call in model.partial_fit, model.forget:
            with pytest.raises(pb.InputError):
                call(**arguments)
    for other in make_case("GaussianNB" if "Gauss" not in name else "BernoulliNB", "unweighted").fitted, "model":
        with pytest.raises(pb.InputError, match="merge"):
            model.merge(other)
    assert pickle.dumps(model.model_) == saved


@pytest.mark.parametrize("name", [name for name in MODELS if "auto" not in name])
def test_textbook_models_need_no_common_start(name):
    case, kind = make_case(name, "uneven"), MODELS[name][0]
    by_class = [case.rows(np.flatnonzero(case.y == label)) for label in "cab"]
    assert_alike(reduce(type(case.fitted).merge, [kind().fit(**rows) for rows in by_class]), case.fitted)
    model = kind()
    for rows in by_class:
        model.partial_fit(**rows, classes=["a", "b", "c"])
    assert_alike(model, case.fitted)


@pytest.mark.parametrize("name", ["auto", "auto text"])
def test_automatic_models_with_other_weights_do_not_merge(name):
    with pytest.raises(pb.InputError, match="empty_copy"):
        make_case(name, "unweighted").whole().merge(make_case(name, "unweighted", seed=1).fitted)


@pytest.mark.parametrize("name", ["auto", "textbook"])
def test_a_new_class_category_and_word_come_and_go(name):
    case = make_case(name, "unweighted")
    new = case.X[:30].with_columns(town=pl.lit("Atlantis"), text=pl.lit("mermaid lagoon"))
    model = case.whole().partial_fit(new, ["sunken"] * 30, sample_weight=np.linspace(0.7, 1.3, 30))
    assert (model.predict(new) == "sunken").mean() > 0.5
    assert_alike(model.forget(new, ["sunken"] * 30, np.linspace(0.7, 1.3, 30)), case.fitted, 1e-7, 1e-7)


@pytest.mark.parametrize("offset", [0, 1e6, 1.7e9, 1.7e12])
@pytest.mark.parametrize("step", [1, 999])
def test_variances_survive_large_offsets(offset, step):
    X, y = offset + np.random.default_rng(0).normal(size=(1005, 2)), np.arange(1005) % 2
    model = pb.GaussianNB().fit(X, y)
    for start in range(6, 1005, step):
        model.forget(X[start : start + step], y[start : start + step])
    np.testing.assert_allclose(model.var_, pb.GaussianNB().fit(X[:6], y[:6]).var_, rtol=1e-8)


@pytest.mark.parametrize("value", [0, 0.1, np.pi, -5e3, 1.7e9])
def test_a_column_may_become_constant(value):
    rng = np.random.default_rng(0)
    X, y, weights = rng.normal(size=(5000, 2)), rng.integers(0, 2, 5000), rng.random(5000)
    X[:, 0] = value + X[:, 0] * (np.arange(5000) >= 40)
    model = pb.GaussianNB().fit(X[20:], y[20:], weights[20:]).forget(X[40:], y[40:], weights[40:])
    for first in 20, 0:
        expected = pb.GaussianNB().fit(X[first:40], y[first:40], weights[first:40])
        np.testing.assert_allclose(model.predict_proba(X), expected.predict_proba(X), atol=1e-6)
        model.partial_fit(X[:20], y[:20], sample_weight=weights[:20])


@pytest.mark.parametrize("n_classes", [1, 2])
@pytest.mark.parametrize("kind", [pb.GaussianNB, partial(pb.NaiveBayes, method="textbook")])
def test_an_outlier_is_forgotten_accurately_or_not_at_all(kind, n_classes):
    X, y = np.random.default_rng(0).normal(3, 1, (100, 1)), np.arange(100) % n_classes
    refused = []
    for power in range(2, 31):
        model = kind().fit(X, y).partial_fit([[10.0**power]], [0])
        before = model.model_
        try:
            assert_alike(model.forget([[10.0**power]], [0]), kind().fit(X, y), rtol=1e-4)
        except pb.InputError as error:
            assert "destroyed the variance" in str(error)
            assert model.model_ is before
            refused.append(power)
    assert refused == list(range(refused[0], 31))
    assert refused[0] > 6


def test_a_spread_below_zero_shows_a_row_that_was_never_learned():
    model = pb.GaussianNB().fit([[1.0], [2.0], [3.0], [7.0], [8.0]], [0, 0, 0, 1, 1])
    with pytest.raises(pb.InputError, match="never learned"):
        model.forget([[50.0]], [0])


@pytest.mark.parametrize(("offset", "scale", "far"), [(1e-8, 1e-9, 999999), (1e-11, 1e-12, -999), (1.7e9, 1, 1e14)])
def test_an_outlier_in_every_class_does_not_leave_a_false_constant(offset, scale, far):
    y = np.arange(100) % 2
    X = (offset + scale * (np.random.default_rng(0).normal(size=100) + 6 * y))[:, None]
    model = pb.GaussianNB().fit([*X, [far], [far]], [*y, 0, 1])
    with pytest.raises(pb.InputError, match="destroyed the variance"):
        model.forget([[far], [far]], [0, 1])


@pytest.mark.parametrize("kind", [pb.MultinomialNB, pb.ComplementNB])
def test_a_fractional_count_survives_forgetting_a_huge_cell(kind):
    X, huge = [[0.5, 9], [1, 8], [25.25, 1], [25.25, 1]], [999_999_999_999, 0]
    model = kind().fit([*X, huge], [0, 0, 1, 1, 1]).forget([huge], [1])
    assert model.feature_count_.tolist() == [[1.5, 17], [50.5, 2]]
