"""Threads, forks, worker processes and a read-only install."""

import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_array_equal
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

import plainbayes as pb

MODELS = [pb.GaussianNB, pb.MultinomialNB, pb.ComplementNB, pb.BernoulliNB, pb.CategoricalNB, pb.NaiveBayes]
rng = np.random.default_rng(0)
y = rng.integers(0, 3, 60_000)
X = rng.poisson(1 + y[:, None] / 4, (len(y), 20)).astype(float)
weights = rng.random(len(y))


@pytest.mark.parametrize("make", MODELS)
def test_calls_from_several_threads(make):
    expected, shared = make().fit(X, y).predict_proba(X), make().fit(X, y)
    with ThreadPoolExecutor(6) as pool:
        results = pool.map(lambda n: (shared if n % 2 else make().fit(X, y)).predict_proba(X), range(6))
    for result in results:
        assert_array_equal(result, expected)


@pytest.mark.parametrize("make", MODELS)
def test_results_do_not_depend_on_the_number_of_threads(make, monkeypatch):
    expected = make().fit(X, y, weights).predict_proba(X)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert_array_equal(make().fit(X, y, weights).predict_proba(X), expected)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("make", MODELS)
def test_use_after_a_fork(make):
    frame = pl.concat([pl.DataFrame(X[:100]), pl.DataFrame(X[100:])], rechunk=False)
    labels = pl.Series(y).cast(pl.String)
    frame.group_by("column_0").len()  # starts Polars' threads, which the child will lack

    def work():
        return [make().fit(given, labels).predict_proba(given) for given in (X, frame)]

    expected = work()
    child = multiprocessing.get_context("fork").Process(target=lambda: assert_array_equal(work(), expected))
    child.start()
    child.join(60)
    child.kill()
    assert child.exitcode == 0


def test_a_grid_search_in_worker_processes(tmp_path):
    ours, theirs = (
        GridSearchCV(make_pipeline(MinMaxScaler(clip=True), make()), {"multinomialnb__alpha": [0.1, 1e4]}, n_jobs=jobs)
        for make, jobs in [(pb.MultinomialNB, 2), (MultinomialNB, 1)]
    )
    scores = [search.fit(X, y).cv_results_["mean_test_score"] for search in (ours, theirs)]
    assert_array_equal(*scores)
    joblib.dump(ours, tmp_path / "search")
    assert_array_equal(joblib.load(tmp_path / "search", mmap_mode="r").predict(X), theirs.predict(X))


def test_an_install_with_no_writable_cache_folder():
    script = (
        "import plainbayes as pb, plainbayes.kernels.posterior as kernels\n"
        "print(pb.MultinomialNB().fit([[1, 0], [0, 1]], [4, 5]).predict([[0, 2]]), kernels.pick_best.stats.cache_path)"
    )
    # Leaves Numba one place to look for a cache, which it finds only inside a notebook.
    environment = os.environ | {"NUMBA_CACHE_LOCATOR_CLASSES": "IPythonCacheLocator"}
    run = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert run.stdout == "[5] None\n", run.stderr


def test_the_drop_ins_do_not_import_polars():
    script = (
        "import sys, plainbayes as pb\n"
        "counts = pb.CountVectorizer().fit_transform(['free prize', 'lunch today'])\n"
        "print(*pb.MultinomialNB().fit(counts, [0, 1]).predict(counts), 'polars' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["0", "1", "False"]
