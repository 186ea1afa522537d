"""Numba loops and the thread pool. Arrays in, arrays out."""

compiling: list[object] = []  # the compilations under way, which a progress line can read without importing Numba
