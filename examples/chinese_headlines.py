"""Sort Chinese headlines into ten topics, with no word segmenter. They are from THUCNews (Tsinghua NLP lab).

Reads thucnews_titles.parquet from the folder in PLAINBAYES_DATA, or else the current one.
"""

import os
from pathlib import Path

import plainbayes as pb

table = pb.read_table(Path(os.environ.get("PLAINBAYES_DATA", ""), "thucnews_titles.parquet"))
train, test = table.filter(split="dev"), table.filter(split="test")

model = pb.NaiveBayes().fit(train["text"], train["label"])
print(pb.evaluate(model, train["text"], train["label"], test=(test["text"], test["label"])), end="\n\n")
print(model.explain(top=6), end="\n\n")
print(model.explain(["高考志愿填报的五个误区", "主队加时绝杀晋级决赛"], top=4))
