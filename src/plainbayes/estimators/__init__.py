"""The scikit-learn classes: parameters and fitted attributes, with no mathematics."""
