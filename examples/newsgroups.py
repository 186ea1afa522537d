"""Sort posts into the 20 Newsgroups (collected by Ken Lang) by their words.

Reads 20newsgroups.parquet from the folder in PLAINBAYES_DATA if that is set. Otherwise scikit-learn downloads
the posts, once.
"""

import os
from pathlib import Path

import polars as pl
from sklearn.datasets import fetch_20newsgroups
from sklearn.metrics import accuracy_score, classification_report
from sklearn.model_selection import train_test_split

from plainbayes import CountVectorizer, MultinomialNB

if folder := os.environ.get("PLAINBAYES_DATA"):
    table = pl.read_parquet(Path(folder, "20newsgroups.parquet"))
    posts, groups = table["text"].to_list(), table["label"].to_list()
else:
    news = fetch_20newsgroups(subset="all")
    posts, groups = news.data, [news.target_names[target] for target in news.target]

train_posts, test_posts, train_groups, test_groups = train_test_split(posts, groups, test_size=0.25, random_state=33)

vectorizer = CountVectorizer()
model = MultinomialNB().fit(vectorizer.fit_transform(train_posts), train_groups)
predicted = model.predict(vectorizer.transform(test_posts))

print(f"Words: {len(vectorizer.vocabulary_):,}")
print(f"Accuracy: {accuracy_score(test_groups, predicted)}\n")
print(classification_report(test_groups, predicted))
