"""The smoothing sweep, cross-validation and scoring a stream, against scikit-learn."""

import numpy as np
import polars as pl
from sklearn import metrics, naive_bayes
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_predict

import plainbayes as pb
from benchmarks.harness import duration, heading, megabytes, peak_allocated, public_data, race, ratio, row
from plainbayes.analysis.scoring.evaluation import score_batches

ALPHAS = np.logspace(-3, 1, 30)


def main(only):
    heading("Sweeping and scoring", "job", "scikit-learn", "plainbayes", "ratio", "remark")
    for name in ("MultinomialNB", "ComplementNB", "BernoulliNB"):
        if only in (job := f"sweep {name}, 30 alphas, 20 Newsgroups") and public_data():
            sweep(job, name)
    for n_rows, n_classes in (1_000, 2), (1_000_000, 2), (200_000, 10):
        if only in (job := f"evaluate GaussianNB, {n_rows:,} x 20, {n_classes} classes"):
            cross_validate(job, *measurements(n_rows, n_classes))
    for n_batches in 10, 100:
        if only in (job := f"stream {n_batches * 200_000:,} test rows"):
            stream(job, n_batches)


def measurements(n_rows, n_classes):
    random = np.random.default_rng(0)
    y = random.integers(n_classes, size=n_rows)
    return random.normal(size=(n_rows, 20)) + random.normal(0, 0.3, (n_classes, 20))[y], y


def report(job, theirs, ours, remark):
    seconds = race({"scikit-learn": theirs, "plainbayes": ours})
    row(job, *map(duration, seconds.values()), ratio(*seconds.values()), remark())


def sweep(job, name):
    """The grid search has its easiest case: integer labels, no training scores and no final refit."""
    news = pl.read_parquet(public_data() / "20newsgroups.parquet")
    X, y = pb.CountVectorizer().fit_transform(news["text"]), news["label"].rank("dense").to_numpy()
    grid = GridSearchCV(getattr(naive_bayes, name)(), {"alpha": ALPHAS}, refit=False)

    def ours():
        return pb.sweep_alpha(getattr(pb, name)(), X, y, alphas=ALPHAS)

    def difference():
        return f"scores differ by {np.abs(ours().held_out_accuracy - grid.cv_results_['mean_test_score']).max():.0e}"

    report(job, lambda: grid.fit(X, y), ours, difference)


def cross_validate(job, X, y):
    def theirs():
        folds = StratifiedKFold(5, shuffle=True, random_state=0)
        p = cross_val_predict(naive_bayes.GaussianNB(), X, y, cv=folds, method="predict_proba")
        metrics.classification_report(y, p.argmax(axis=1))
        metrics.confusion_matrix(y, p.argmax(axis=1))
        metrics.roc_auc_score(y, p[:, 1] if p.shape[1] == 2 else p, multi_class="ovr")
        metrics.log_loss(y, p)

    report(job, theirs, lambda: pb.evaluate(pb.GaussianNB(), X, y).to_dict(), lambda: "with every metric")


def stream(job, n_batches):
    X, y = measurements(200_000, 2)
    model = pb.GaussianNB().fit(X, y).model_

    def ours():
        return score_batches(model, [(X, y, None)] * n_batches).to_dict()

    seconds = race({"plainbayes": ours}, rounds=1)["plainbayes"]
    row(job, "", duration(seconds), "", f"peak {megabytes(peak_allocated(ours))}")
