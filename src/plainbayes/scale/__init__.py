"""Fitting over batches and over Dask collections: a thin map and merge."""
