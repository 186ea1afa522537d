"""scikit-learn's own checks and tests, run from the installed package against our classes."""

import os
import subprocess
import sys

import pytest
from sklearn.utils import estimator_checks

import plainbayes as pb

DROP_INS = [pb.GaussianNB(), pb.MultinomialNB(), pb.ComplementNB(), pb.BernoulliNB(), pb.CategoricalNB()]
LEFT_OUT = [
    "array_api",
    # These three call scikit-learn's private methods.
    "test_gnb_check_update_with_no_data",
    "test_alpha_vector",
    "test_check_alpha",
]

pytestmark = pytest.mark.filterwarnings("ignore::plainbayes.DataNote")


@estimator_checks.parametrize_with_checks([*DROP_INS, pb.NaiveBayes(method="textbook")])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", DROP_INS, ids=repr)
def test_column_names_are_checked_in_scikit_learns_words(estimator):
    estimator_checks.check_dataframe_column_names_consistency(type(estimator).__name__, estimator)


def test_its_naive_bayes_tests(tmp_path):
    (tmp_path / "swap_classes.py").write_text(
        "import plainbayes, sklearn.naive_bayes as theirs\n"
        "for name in theirs.__all__:\n"
        "    setattr(theirs, name, getattr(plainbayes, name))\n"
    )
    # test_discretenb_provide_prior needs a failed fit to leak state; its namesake with partial_fit stays.
    selection = " and ".join(f"not {name}" for name in [*LEFT_OUT, "test_discretenb_provide_prior["])
    command = ["-m", "pytest", "-q", "-p", "swap_classes", "-p", "no:cacheprovider", "-k", selection]
    run = subprocess.run(
        [sys.executable, *command, "--pyargs", "sklearn.tests.test_naive_bayes"],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout[-6000:]
    assert " passed" in run.stdout
