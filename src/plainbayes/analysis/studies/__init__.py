"""Fitting on some rows and scoring on the others: evaluate, train, compare and sweep."""
