"""One file per distribution: its additive statistics, its smoothing and its score terms."""
