"""Explanations: the terms of the score before they are summed, in the user's own words."""

from plainbayes.model.explaining.results import Explanation, ModelExplanation
from plainbayes.model.explaining.rows import explain_rows, predict_with_reasons
from plainbayes.model.explaining.summary import explain_model

__all__ = ["Explanation", "ModelExplanation", "explain_model", "explain_rows", "predict_with_reasons"]
