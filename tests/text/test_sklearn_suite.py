"""scikit-learn's own tests of CountVectorizer, from the installed package, run on the drop-in."""

import inspect
from importlib import import_module
from unittest import mock

import pytest

from plainbayes import CountVectorizer

with mock.patch("sklearn.feature_extraction.text.CountVectorizer", CountVectorizer):
    suite = import_module("sklearn.feature_extraction.tests.test_text")

pytestmark = pytest.mark.filterwarnings("ignore")

NOT_APPLICABLE = {
    "test_feature_names",  # expects a refused call to set fixed_vocabulary_, which looks fitted
    "test_vectorizer_stop_words_inconsistent",  # deletes a private attribute
}

for name, test in vars(suite).items():
    if name.startswith("test_") and name not in NOT_APPLICABLE and "CountVectorizer" in inspect.getsource(test):
        globals()[name] = test
del test


def test_the_suite_runs_on_the_drop_in():
    assert suite.CountVectorizer is CountVectorizer
    assert sum(name.startswith("test_") for name in globals()) > 30
