"""Naive Bayes beside the usual classifiers, on the Pima diabetes data (NIDDK; donated by Vincent Sigillito).

Reads pima_diabetes.csv from the folder in PLAINBAYES_DATA, or else the current one.
"""

import os
from pathlib import Path

import polars as pl

import plainbayes as pb

table = pb.read_table(Path(os.environ.get("PLAINBAYES_DATA", ""), "pima_diabetes.csv"))
profile = pb.profile(table, target="Outcome")
print(profile, end="\n\n")

# Nobody has a blood pressure of 0: these cells were not measured.
table = table.with_columns(pl.col(profile.suspicious_zeros["column"]).replace(0, None))
print(pb.compare(table.drop("Outcome"), table["Outcome"]))
