"""Describing a table before anything is learned from it."""
