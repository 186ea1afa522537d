"""Who leaves a company? Training, validation and test scores, on IBM's fictional HR sample.

Reads WA_Fn-UseC_-HR-Employee-Attrition.csv from the folder in PLAINBAYES_DATA, or else the current one.
"""

import os
from pathlib import Path

import plainbayes as pb

table = pb.read_table(Path(os.environ.get("PLAINBAYES_DATA", ""), "WA_Fn-UseC_-HR-Employee-Attrition.csv"))
X, y = table.drop("Attrition"), table["Attrition"]

# Most people stay, so compare the accuracy with the baseline, and look at the recall of "Yes".
print(pb.evaluate(pb.NaiveBayes(), X, y, split=(60, 20, 20)), end="\n\n")

model = pb.NaiveBayes().fit(X, y)
print("Left out:", model.left_out_, end="\n\n")
print(model.explain(top=5))
