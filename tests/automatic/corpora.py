"""Synthetic documents whose words lean toward a class and tend to come in pairs."""

import numpy as np


def corpus(seed, n_rows, n_classes=3, length=12):
    random = np.random.default_rng([seed, n_classes])
    leanings = np.exp(np.random.default_rng(0).normal(0, 0.7, (n_classes, 800))) / np.arange(3, 803)
    y = random.permutation(np.arange(n_rows) % (n_classes + 1) % n_classes)
    texts = []
    for label in y:
        words = random.choice(800, random.integers(length // 2, length), p=leanings[label] / leanings[label].sum())
        texts.append(" ".join(f"w{word} v{word}" if word % 2 else f"w{word}" for word in words))
    return texts, y
