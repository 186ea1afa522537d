import os
import sys
from itertools import pairwise

import numpy as np
import pytest
from alike import assert_alike
from scipy import sparse

import plainbayes as pb
from plainbayes.model.recipe import METHODS, Recipe

dask = pytest.importorskip("dask")
da = pytest.importorskip("dask.array")
dd = pytest.importorskip("dask.dataframe")
distributed = pytest.importorskip("distributed")

DROP_INS = [pb.GaussianNB, pb.MultinomialNB, pb.ComplementNB, pb.BernoulliNB, pb.CategoricalNB]
CUTS = (0, 700, 0, 0, 1500, 1, 799, 0)  # the labels are sorted, so most partitions lack a class


@pytest.fixture(scope="module", autouse=True)
def client():
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **loopback) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def counts():
    rng = np.random.default_rng(0)
    y = np.sort(rng.integers(0, 3, sum(CUTS)))
    return rng.poisson(1 + y[:, None] * np.linspace(0, 1, 6)).astype(float), y, rng.random(len(y))


def partitioned(frame, lengths=(0, 2000, 0, 1, 3987, 12, 0)):
    edges = np.cumsum([0, *lengths])
    parts = [dask.delayed(frame.iloc[start:stop]) for start, stop in pairwise(edges)]
    return dd.from_delayed(parts, meta=frame.iloc[:0])


@pytest.mark.parametrize("kind", DROP_INS)
def test_an_array_gives_the_single_machine_model(kind, counts):
    X, y, weights = counts
    lazy = da.from_array(X, (CUTS, 4))
    model = kind().fit(lazy, da.from_array(y, (CUTS,)), da.from_array(weights, 1100))
    local = kind().fit(X, y, weights)
    assert_alike(model, local)
    for method in "predict", "predict_proba", "predict_log_proba", "predict_joint_log_proba":
        result, expected = getattr(model, method)(lazy), getattr(local, method)(X)
        assert isinstance(result, da.Array)
        assert (result.shape, result.dtype) == (expected.shape, expected.dtype)
        np.testing.assert_allclose(result.compute(), expected, atol=1e-9)
    assert model.score(lazy, y, weights) == pytest.approx(local.score(X, y, weights))


def test_sparse_blocks_and_given_priors(counts):
    X, y, _ = counts
    lazy = da.from_array(X, (CUTS, -1)).map_blocks(sparse.csr_array)
    model = pb.MultinomialNB(class_prior=[0.2, 0.3, 0.5])
    assert_alike(model.fit(lazy, y).model_, model.fit(X, y).model_)
    np.testing.assert_array_equal(model.predict(lazy).compute(), model.predict(X))


@pytest.mark.parametrize("method", sorted({METHODS[0], "textbook"}))
def test_a_small_frame_gives_the_single_machine_model(method, orders):
    frame = orders.to_pandas()
    lazy, X = partitioned(frame), frame.drop(columns="outcome")
    local = pb.NaiveBayes(method=method).fit(X, frame["outcome"])
    model = pb.NaiveBayes(method=method).fit(lazy, "outcome")
    assert_alike(model, local)
    assert_alike(pb.NaiveBayes(method=method).fit(lazy[list(X)], lazy["outcome"]), local)
    np.testing.assert_allclose(model.predict_proba(lazy).compute(), local.predict_proba(X))
    assert lazy.assign(guess=model.predict(lazy))["guess"].compute().tolist() == local.predict(X).tolist()


@pytest.mark.parametrize("method", sorted({METHODS[0], "textbook"}))
def test_a_large_frame_is_counted_on_the_workers(method, client, monkeypatch):
    def make(number):
        import pandas as pd

        rng, n = np.random.default_rng(number), [150_000, 0, 150_000, 100_000, 5][number]
        y = np.full(n, [0, 0, 1, 0, 2][number])
        shop = pd.Categorical(np.array(["a", "b", "c", "d"])[rng.integers(0, 2, n) + y])
        return pd.DataFrame({"price": rng.normal(y, 1), "shop": shop, "y": y, "weight": rng.integers(1, 3, n)})

    lazy = dd.from_map(make, range(5), meta=dd.utils.clear_known_categories(make(1)))
    gathered, plan = [], Recipe.plan
    monkeypatch.setattr(
        "plainbayes.model.recipe.Recipe.plan", lambda *args: gathered.append(args[1].shape[0]) or plan(*args)
    )
    model = pb.NaiveBayes(method=method).fit(lazy, "y", "weight")
    assert max(gathered) <= 220_000
    frame = lazy.compute()
    assert_alike(model, model.empty_copy().partial_fit(frame, frame["y"], sample_weight=frame["weight"]))
    assert model.classes_.tolist() == [0, 1, 2]
    assert model.score(lazy, "y") > 0.8


def test_updating_and_forgetting(orders):
    frame = orders.to_pandas().sample(frac=1, random_state=0)
    old, new = frame[:2000], frame[2000:]
    model = pb.NaiveBayes().fit(old.drop(columns="outcome"), old["outcome"])
    before, lazy = model.model_, partitioned(new, (0, 3000, 1000))
    model.partial_fit(lazy, "outcome")
    assert_alike(model, model.empty_copy().partial_fit(frame, frame["outcome"]))
    assert_alike(model.forget(lazy, "outcome"), before)
    with pytest.raises(pb.InputError, match="never learned"):
        model.forget(lazy, "outcome")
    assert_alike(model, before)


def test_labels_that_are_cut_elsewhere_are_matched_by_position(orders):
    frame = orders.drop_nulls().to_pandas()[:3000]
    X, y = frame[["price", "items"]], frame["outcome"]
    for labels in y, y.tolist(), partitioned(y, (1000, 0, 2000)), da.from_array(y.to_numpy(str), 450):
        assert_alike(pb.GaussianNB().fit(partitioned(X, CUTS), labels), pb.GaussianNB().fit(X, y))


def test_mistakes_are_named_and_change_nothing(counts, orders):
    X, y, _ = counts
    model = pb.MultinomialNB().fit(X, y)
    before, lazy = model.model_, da.from_array(X, 1000)
    with pytest.raises(pb.InputError, match="X has 3,000 rows, but y has 2,999"):
        model.fit(lazy, y[1:])
    with pytest.raises(pb.InputError, match=r"In partition 2: .*[Nn]egative"):
        model.partial_fit(da.concatenate([lazy[:2000], -lazy[2000:]]), y)
    with pytest.raises(pb.InputError, match="no rows"):
        model.fit(lazy[:0], y[:0])
    assert model.model_ is before
    frame = partitioned(orders.to_pandas())
    with pytest.raises(pb.InputError, match="Did you mean 'outcome'"):
        pb.NaiveBayes().fit(frame, "outcomes")
    with pytest.raises(pb.InputError, match="needs the column 'price'"):
        pb.NaiveBayes().fit(frame, "outcome").predict(frame.drop(columns="price"))


def test_predictions_wait_until_they_are_asked_for(counts, tmp_path):
    X, y, _ = counts

    def read(block):
        (tmp_path / "read").touch()
        return block

    result = pb.GaussianNB().fit(X, y).predict(da.from_array(X, 1000).map_blocks(read, meta=X[:0]))
    assert not (tmp_path / "read").exists()
    assert len(result.compute()) == len(X)
    assert (tmp_path / "read").exists()


def test_a_worker_may_die_in_mid_fit(client, counts, tmp_path):
    X, y, _ = counts

    def read(block, block_id=None):
        (tmp_path / f"read {block_id[0]}").touch()
        if len(list(tmp_path.iterdir())) >= 15 and not (tmp_path / "died").exists():
            (tmp_path / "died").write_text(str(os.getpid()))
            os._exit(1)  # with the counts that it holds
        return block

    workers = set(client.run(os.getpid).values())
    model = pb.GaussianNB().fit(da.from_array(X, 100).map_blocks(read, meta=X[:0]), da.from_array(y, 100))
    assert int((tmp_path / "died").read_text()) in workers
    assert_alike(model, pb.GaussianNB().fit(X, y))


def test_without_the_extra_the_error_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "dask.dataframe", None)
    monkeypatch.delitem(sys.modules, "plainbayes.scale.cluster", raising=False)
    monkeypatch.delattr("plainbayes.scale.cluster", raising=False)
    with pytest.raises(ImportError, match=r"pip install 'plainbayes\[dask\]'"):
        pb.GaussianNB().fit(da.ones((4, 2)), [0, 1, 0, 1])
