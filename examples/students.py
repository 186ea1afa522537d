"""Predict who passes, and say why. students.csv, beside this file, is synthetic."""

from pathlib import Path

import plainbayes as pb

table = pb.read_table(Path(__file__).with_name("students.csv"))
X, y = table.drop("result"), table["result"]
print(pb.evaluate(pb.NaiveBayes(), X, y), end="\n\n")

# The last three students are new to the model.
model = pb.NaiveBayes().fit(X[:-3], y[:-3])
print(model.explain(top=4), end="\n\n")
print(model.explain(X[-3:], top=4))
