import json

import numpy as np
import polars as pl
import pytest
from scipy.sparse import csr_array
from sklearn import naive_bayes
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, ShuffleSplit
from sklearn.pipeline import make_pipeline

import plainbayes as pb

ALPHAS = [1e-3, 0.03, 0.7, 5, 200]


def corpus(n_rows=240, n_words=400):
    random = np.random.default_rng(0)
    y = random.choice(3, n_rows, p=[0.5, 0.3, 0.2])
    return random.poisson((random.gamma(2, size=(3, n_words)) / np.arange(1, n_words + 1) ** 0.8)[y]), y


def assert_same_as_grid(sweep, model, X, y, parameter="alpha", cv=5, **fitting):
    grid = GridSearchCV(model, {parameter: sweep.alphas}, cv=cv, return_train_score=True, refit=False)
    results = grid.fit(X, y, **fitting).cv_results_
    np.testing.assert_allclose(sweep.held_out_accuracy, results["mean_test_score"])
    np.testing.assert_allclose(sweep.held_out_spread, results["std_test_score"], atol=1e-12)
    np.testing.assert_allclose(sweep.training_accuracy, results["mean_train_score"])
    assert sweep.best_alpha == grid.best_params_[parameter]


@pytest.mark.parametrize("form", [np.asarray, csr_array, lambda X: csr_array(np.sqrt(X).astype(np.float32))])
@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("MultinomialNB", {}),
        ("MultinomialNB", {"class_prior": [0.1, 0.2, 0.7]}),
        ("ComplementNB", {}),
        ("ComplementNB", {"norm": True}),
        ("BernoulliNB", {}),
        ("BernoulliNB", {"binarize": 1.0}),
    ],
)
def test_the_scores_are_those_of_a_grid_search(name, parameters, form):
    X, y = corpus()
    sweep = pb.sweep_alpha(getattr(pb, name)(**parameters), form(X), y, alphas=ALPHAS)
    assert np.ptp(sweep.held_out_accuracy) > 0.01
    assert_same_as_grid(sweep, getattr(naive_bayes, name)(**parameters), form(X).astype(float), y)


def test_weights_a_splitter_and_more_alphas_than_one_pass_holds():
    X, y = corpus()
    weights, cv = np.random.default_rng(1).random(len(y)), ShuffleSplit(2, train_size=0.5, random_state=0)
    sweep = pb.sweep_alpha(pb.MultinomialNB(), csr_array(X), y, weights, alphas=np.logspace(2, -3, 35), cv=cv)
    assert_same_as_grid(sweep, naive_bayes.MultinomialNB(), X, y, cv=cv, sample_weight=weights)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("model", [pb.MultinomialNB(), pb.ComplementNB(), pb.BernoulliNB(), pb.CategoricalNB()])
def test_a_class_or_category_that_one_fold_lacks(model):
    X, y = corpus(n_words=6)
    y[7], X[9, 0] = 3, 40
    X = X if isinstance(model, pb.CategoricalNB) else csr_array(X)
    assert_same_as_grid(pb.sweep_alpha(model, X, y, alphas=ALPHAS), model, X, y)


@pytest.mark.filterwarnings("ignore::plainbayes.DataNote")
def test_text_tables_and_pipelines():
    counts, y = corpus()
    texts = [" ".join(f"w{word}" for word in np.arange(400).repeat(row)) for row in counts]
    sizes = np.where(np.arange(240) == 5, 1e12, np.random.default_rng(0).normal(y, 3))  # too far out to subtract
    frame = pl.DataFrame({"text": texts, "kind": counts[:, 1].astype(str), "size": sizes})
    for method, X in [("textbook", texts), ("bernoulli", texts), ("textbook", frame)]:
        model = pb.NaiveBayes(method=method)
        assert_same_as_grid(pb.sweep_alpha(model, X, y, alphas=ALPHAS), model, X, y)
    pipeline = make_pipeline(pb.CountVectorizer(), pb.MultinomialNB())
    sweep = pb.sweep_alpha(pipeline, texts, y, alphas=ALPHAS)
    assert_same_as_grid(sweep, clone(pipeline), texts, y, "multinomialnb__alpha")


@pytest.mark.parametrize("model", [pb.MultinomialNB(), pb.BernoulliNB()])
@pytest.mark.parametrize("weight", [0, 1])
def test_a_malformed_matrix_is_refused(model, weight):
    X, y = corpus()
    X = csr_array(X)
    X.indices[-1] = 10**9
    with pytest.raises(pb.InputError):
        pb.sweep_alpha(model, X, y, np.append(np.ones(239), weight))


def test_the_result_prints_and_plots():
    sweep = pb.sweep_alpha(pb.MultinomialNB(), *corpus(), alphas=[1, 100, 1000])
    assert "The best alpha is 1," in str(sweep) and "at the end of those tried" in str(sweep)
    assert json.loads(json.dumps(sweep.to_dict(), allow_nan=False))["alphas"] == [1, 100, 1000]
    assert sweep.plot().axes[0].get_xscale() == "log"


@pytest.mark.parametrize(
    ("model", "alphas", "message"),
    [
        (pb.GaussianNB(), None, "no alpha"),
        (pb.NaiveBayes(), None, "no alpha"),
        (pb.NaiveBayes(method="gaussian"), None, "no alpha"),
        (naive_bayes.MultinomialNB(), None, "plainbayes's"),
        (pb.MultinomialNB(), [0, 1], "above 0"),
        (pb.MultinomialNB(), [], "one or more"),
    ],
)
def test_mistakes_are_named(model, alphas, message):
    with pytest.raises(pb.InputError, match=message):
        pb.sweep_alpha(model, *corpus(n_words=5), alphas=alphas)
