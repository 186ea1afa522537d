"""How much smoothing? Accuracy against alpha on the 20 Newsgroups (collected by Ken Lang).

Reads 20newsgroups.parquet from the folder in PLAINBAYES_DATA, or else the current one. Writes alpha.png.
"""

import os
from pathlib import Path

import plainbayes as pb

table = pb.read_table(Path(os.environ.get("PLAINBAYES_DATA", ""), "20newsgroups.parquet"))
counts = pb.CountVectorizer().fit_transform(table["text"])

# Training accuracy is best with the least smoothing. Only the held-out curve has a peak.
sweep = pb.sweep_alpha(pb.MultinomialNB(), counts, table["label"], seed=0)
print(sweep)
sweep.plot().savefig("alpha.png")
