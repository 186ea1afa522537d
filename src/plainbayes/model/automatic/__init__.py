"""The automatic model: a weighted sum of Naive Bayes terms. docs/automatic.md gives the mathematics."""
