"""The five drop-ins beside scikit-learn, mlpack and ONNX Runtime: the main jobs, a sweep, memory and start-up."""

import statistics
import subprocess
import sys
import tempfile
import warnings
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.util import find_spec
from itertools import cycle
from os import environ

import numpy as np
import pandas as pd
import polars as pl
from scipy import sparse
from sklearn import naive_bayes
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline

import plainbayes as pb
from benchmarks.harness import duration, heading, megabytes, peak_allocated, race, ratio, row
from plainbayes.kernels.jit import kernel
from plainbayes.kernels.threads import run_tasks, split_rows

MODELS = ["Gaussian", "Categorical", "Bernoulli", "Multinomial", "Complement"]
FORMS = {
    "C": np.ascontiguousarray,
    "Fortran": np.asfortranarray,
    "pandas": lambda X: pd.DataFrame({f"c{n}": column.copy() for n, column in enumerate(X.T)}, copy=False),
    "Polars": pl.DataFrame,
}


@dataclass(frozen=True)
class Case:
    model: str
    rows: int = 100_000
    columns: int = 50
    classes: int = 10
    dtype: str = "float64"
    form: str = "C"
    extra: str = ""
    entries: int = 85  # in a sparse row

    def __str__(self):
        shape = f"{self.rows:,} x {self.columns:,}, {self.classes:,} classes"
        return ", ".join(filter(None, [self.model, shape, self.dtype, self.form, self.extra]))

    @cached_property
    def data(self):
        rng = np.random.default_rng(0)
        y = rng.permutation(self.rows) % self.classes
        X = self._sparse(rng, y) if self.form in ("CSR", "CSC") else FORMS[self.form](self._dense(rng, y))
        if self.extra == "string labels":
            y = np.array([f"class {label}" for label in range(self.classes)])[y]
        return X, y, rng.random(self.rows) if self.extra == "weights" else None

    def _dense(self, rng, y):
        shape = self.rows, self.columns
        if self.model == "Gaussian":
            X = rng.standard_normal(shape, np.float32) * 10 + rng.integers(0, 5, (self.classes, shape[1]), np.int8)[y]
        else:
            X = rng.integers(0, 9 if self.model == "Categorical" else 3, shape, np.int8)
            X += (rng.integers(0, 4, (self.classes, shape[1]), np.int8)[y]) * (rng.integers(0, 4, shape, np.int8) == 0)
        if self.extra == "99% zeros":
            X *= rng.integers(0, 75, shape, np.int8) == 0
        X = X.astype(self.dtype)
        if self.extra == "10% gaps":
            X[rng.random(shape, np.float32) < 0.1] = np.nan
        return X

    def _sparse(self, rng, y):
        columns = rng.integers(0, self.columns, self.rows * self.entries, np.int32)
        starts = np.arange(self.rows + 1, dtype=np.int32) * self.entries
        counts = rng.integers(1, 4, len(columns)).astype(self.dtype)
        X = sparse.csr_array((counts, columns, starts), (self.rows, self.columns))
        X.sum_duplicates()
        return X.asformat(self.form.lower())

    def make(self, library):
        model = getattr(library, f"{self.model}NB")()
        if library is naive_bayes and self.extra == "10% gaps":  # which scikit-learn refuses
            return make_pipeline(SimpleImputer(strategy="constant"), model)
        return model

    def jobs(self, library):
        """A fit is timed with its first prediction, which derives the parameters."""
        X, y, weights = self.data
        first, arguments = X[:1], {} if weights is None else {"sample_weight": weights}
        model = self.make(library).fit(X, y, **arguments)
        return {
            "fit": lambda: self.make(library).fit(X, y, **arguments).predict(first),
            "predict": lambda: model.predict(X),
            "predict_proba": lambda: model.predict_proba(X),
            "one row": lambda: model.predict_proba(first),
        }


def main_cases():
    for model in MODELS:
        yield (Case(model, 1_000_000, 30, dtype="int64") if model == "Categorical" else Case(model, 1_000_000))
    for model in MODELS[2:]:
        yield Case(model, 200_000, 100_000, 20, form="CSR")


def sweep_cases():
    for model in MODELS[:4]:
        usual = Case(model, dtype="int64" if model == "Categorical" else "float64")
        for rows, columns, classes in [
            (100, 10, 2),
            (1_000, 20, 3),
            (10_000, 50, 10),
            (10_000_000, 2, 2),
            (100_000, 50, 2),
            (2_000, 10_000, 2),
            (10_000, 1_000, 20),
            (20_000, 20, 1_000),
            (3_000, 1_000, 300),
        ]:
            yield replace(usual, rows=rows, columns=columns, classes=classes)
        for dtype in {"float32", "float64", "int64", "uint8"} - {usual.dtype, "uint8" * (model == "Gaussian")}:
            yield replace(usual, dtype=dtype)
        for form in "Fortran", "pandas", "Polars":
            yield replace(usual, form=form)
        for extra in "string labels", "weights":
            yield replace(usual, extra=extra)
        if model != "Multinomial":
            yield replace(usual, dtype="float64", extra="10% gaps")
    for model in "Bernoulli", "Multinomial", "Complement":
        usual = Case(model, 50_000, 30_000, 20, form="CSR")
        yield Case(model, 3_000, 5_000, 100, "int64", extra="99% zeros")  # word counts after `toarray`
        yield from [replace(usual, form="CSC"), replace(usual, dtype="int64", classes=2)]
        yield from [
            replace(usual, rows=1_000, columns=5_000, entries=15, classes=2),
            replace(usual, rows=5_000, classes=200),
        ]


def check_agreement(case, ours, theirs):
    if case.extra != "10% gaps":
        # scikit-learn works in float32 on such input, and its smoothing ignores weights.
        tolerance = 1e-2 if case.dtype == "float32" else 1e-6 if case.extra == "weights" else 1e-8
        np.testing.assert_allclose(ours["one row"](), theirs["one row"](), atol=tolerance)


def compare(case, seconds, more=None):
    """The seconds of each contender at each job."""
    ours, theirs = case.jobs(pb), case.jobs(naive_bayes)
    check_agreement(case, ours, theirs)
    more = more(case) if more else {}
    return {
        job: race({"plainbayes": ours[job], "scikit-learn": theirs[job], **more.get(job, {})}, seconds) for job in ours
    }


@kernel
def _sum(words):
    total = 0
    for place in range(len(words)):
        total += words[place]
    return total


def read_once(X):
    arrays = [
        array.ravel().view(np.int64) for array in ([X.data, X.indices[: X.nnz & ~1]] if sparse.issparse(X) else [X])
    ]
    pieces = [array[slice(*block)] for array in arrays for block in split_rows(len(array), len(array))]
    return lambda: run_tasks(_sum, pieces)


def other_peers(case):
    X, y, _ = case.data
    peers = {"fit": {"read": read_once(X)}}
    if case.model != "Gaussian":
        return peers
    if find_spec("mlpack"):
        import mlpack

        peers["fit"]["mlpack"] = lambda: mlpack.nbc(training=X, labels=y)
    if find_spec("onnxruntime") and find_spec("skl2onnx"):
        from onnxruntime import InferenceSession
        from skl2onnx import to_onnx

        model, first = naive_bayes.GaussianNB().fit(X[:5000], y[:5000]), X[:1]
        session = InferenceSession(to_onnx(model, first, options={"zipmap": False}).SerializeToString())
        peers["one row"] = {"ONNX Runtime": lambda: session.run(["probabilities"], {"X": first})}
    return peers


def cell(times):
    ours = times["plainbayes"]
    others = [f"{name} {ratio(times[name], ours)}" for name in ("mlpack", "ONNX Runtime") if name in times]
    return "; ".join([f"{duration(ours)}, **{ratio(times['scikit-learn'], ours)}**", *others])


def main_jobs(chosen):
    heading("Main jobs", "case", "fit", "predict", "predict_proba", "one row", "one read of X")
    for case in filter(chosen, main_cases()):
        times = compare(case, 1.0, other_peers)
        row(case, *map(cell, times.values()), duration(times["fit"]["read"]))


def batch_ratio(model, size):
    X, y, _ = Case(model, 20 * size + 10, dtype="int64" if model == "Categorical" else "float64").data

    def learner(library):
        learned = getattr(library, f"{model}NB")().fit(X, y)
        batches = cycle([(X[start : start + size], y[start : start + size]) for start in range(0, 20 * size, size)])
        return lambda: learned.partial_fit(*next(batches))

    return race({"plainbayes": learner(pb), "scikit-learn": learner(naive_bayes)}, 0.5)


def sweep(chosen):
    heading("Sweep", "case", "fit", "predict", "predict_proba", "one row")
    ratios = []

    def report(name, results):
        ratios.extend((times["scikit-learn"] / times["plainbayes"], f"{name}: {job}") for job, times in results.items())
        row(name, *map(cell, results.values()))

    for case in filter(chosen, sweep_cases()):
        report(case, compare(case, 0.3))
    heading("partial_fit", "model", "1 row", "100 rows", "10,000 rows")
    for model in MODELS:
        if chosen(f"{model}, partial_fit"):
            report(model, {f"partial_fit of {size}": batch_ratio(model, size) for size in (1, 100, 10_000)})
    if ratios:
        mean = statistics.geometric_mean(times for times, _ in ratios)
        print(f"\nGeometric mean of {len(ratios)} ratios: {mean:.1f}x. Lowest:\n")
        for times, name in sorted(ratios)[:8]:
            print(f"- {times:.1f}x {name}")


def memory(chosen):
    heading("Peak memory, output included (plainbayes / scikit-learn)", "case", "fit", "predict", "predict_proba")
    for case in filter(chosen, main_cases()):
        both = case.jobs(pb), case.jobs(naive_bayes)
        both[0]["predict_proba"](), both[0]["predict"]()  # compiled before they are measured
        row(case, *(" / ".join(megabytes(peak_allocated(jobs[job])) for jobs in both) for job in list(both[0])[:3]))


def start_up(chosen):
    heading("First fit and predict in a process, after imports", "model", "compiling", "from the cache")
    script = (
        "import sys, time, numpy as np, plainbayes as pb\n"
        "model, X = getattr(pb, sys.argv[1])(), np.arange(200_000.0).reshape(-1, 10) % 7\n"
        "start = time.perf_counter()\n"
        "model.fit(X, np.arange(len(X)) % 3).predict(X)\n"
        "print(time.perf_counter() - start)"
    )
    for model in filter(chosen, MODELS):
        with tempfile.TemporaryDirectory() as cache:
            command, variables = [sys.executable, "-c", script, f"{model}NB"], environ | {"NUMBA_CACHE_DIR": cache}
            row(model, *(duration(float(subprocess.check_output(command, env=variables))) for _ in range(2)))


def main(only):
    """`only` may start with a section, as in "sweep/Gaussian"."""
    section, _, text = only.rpartition("/")
    warnings.simplefilter("ignore", DeprecationWarning)
    for name, run in {"main": main_jobs, "sweep": sweep, "memory": memory, "start": start_up}.items():
        if section in ("", name):
            run(lambda case: text in str(case))
