"""Evaluation, comparison, sweeps, profiles, plots and the HTML report."""
