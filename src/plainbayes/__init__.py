"""Fast, trustworthy Naive Bayes.

Names load on first use, so the command line never pays for a library it does not need.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from plainbayes.analysis.profiling.profile import profile as profile
    from plainbayes.analysis.reports.evidence_plots import plot_columns as plot_columns
    from plainbayes.analysis.reports.evidence_plots import plot_evidence as plot_evidence
    from plainbayes.analysis.reports.evidence_plots import plot_words as plot_words
    from plainbayes.analysis.reports.report import write_report as write_report
    from plainbayes.analysis.studies.comparison import compare as compare
    from plainbayes.analysis.studies.sweep import sweep_alpha as sweep_alpha
    from plainbayes.analysis.studies.validation import evaluate as evaluate
    from plainbayes.errors import DataNote as DataNote
    from plainbayes.errors import InputError as InputError
    from plainbayes.estimators.count_vectorizer import CountVectorizer as CountVectorizer
    from plainbayes.estimators.discrete import BernoulliNB as BernoulliNB
    from plainbayes.estimators.discrete import CategoricalNB as CategoricalNB
    from plainbayes.estimators.discrete import ComplementNB as ComplementNB
    from plainbayes.estimators.discrete import MultinomialNB as MultinomialNB
    from plainbayes.estimators.gaussian import GaussianNB as GaussianNB
    from plainbayes.estimators.loading import load as load
    from plainbayes.estimators.naive_bayes import NaiveBayes as NaiveBayes
    from plainbayes.files.source import read_table as read_table

_HOMES = {
    "write_report": "analysis.reports.report",
    "plot_columns": "analysis.reports.evidence_plots",
    "plot_evidence": "analysis.reports.evidence_plots",
    "plot_words": "analysis.reports.evidence_plots",
    "compare": "analysis.studies.comparison",
    "profile": "analysis.profiling.profile",
    "sweep_alpha": "analysis.studies.sweep",
    "evaluate": "analysis.studies.validation",
    "BernoulliNB": "estimators.discrete",
    "CategoricalNB": "estimators.discrete",
    "ComplementNB": "estimators.discrete",
    "MultinomialNB": "estimators.discrete",
    "GaussianNB": "estimators.gaussian",
    "load": "estimators.loading",
    "NaiveBayes": "estimators.naive_bayes",
    "CountVectorizer": "estimators.count_vectorizer",
    "DataNote": "errors",
    "InputError": "errors",
    "read_table": "files.source",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return sorted(_HOMES)
