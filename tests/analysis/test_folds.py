"""Parting rows into folds and splits."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.model_selection import StratifiedKFold

import plainbayes as pb
from plainbayes.analysis.studies.dataset import Dataset
from plainbayes.analysis.studies.folds import make_folds, make_split


def uneven_labels(case):
    random = np.random.default_rng(case)
    n_classes, n_rows = random.integers(2, 9), random.integers(90, 400)
    y = random.choice(n_classes, n_rows, p=random.dirichlet(np.ones(n_classes)))
    return y, Dataset.of(y[:, None], y), np.arange(n_rows)


@pytest.mark.filterwarnings("ignore:The least populated class")
@pytest.mark.parametrize("seed", [None, 0, 7])
def test_the_folds_are_those_of_scikit_learn(seed):
    for case in range(40):
        y, data, each = uneven_labels(case)
        n_folds = 2 + case % 9
        theirs = StratifiedKFold(n_folds, shuffle=seed is not None, random_state=seed).split(y, y)
        for fold, (training, held_out) in zip(make_folds(data, n_folds, seed, each), theirs, strict=True):
            assert_array_equal(fold.training, training)
            assert_array_equal(fold.held_out, held_out)


def test_each_part_of_a_split_has_its_share_of_each_class():
    for case in range(40):
        y, data, each = uneven_labels(case)
        parts = make_split(data, (60, 25, 15), case, each)
        assert_array_equal(np.sort(np.concatenate(parts)), each)
        for rows, share in zip(parts, (0.6, 0.25, 0.15), strict=True):
            assert abs(len(rows) - share * len(y)) <= 1
            assert np.abs(np.bincount(y[rows], minlength=y.max() + 1) - share * np.bincount(y)).max() < 2.5
        assert not np.array_equal(parts[2], make_split(data, (60, 25, 15), case + 1, each)[2])


@pytest.mark.parametrize("n_rare", [1, 2, 3])
def test_training_keeps_a_row_of_every_class(n_rare):
    y = np.repeat([0, 1, 2], [47, n_rare, 53 - n_rare])
    splits = [make_split(Dataset.of(y[:, None], y), (40, 30, 30), seed, np.arange(100)) for seed in range(50)]
    assert all(1 in y[training] for training, _, _ in splits)
    assert any(1 in y[test] for _, _, test in splits) == (n_rare > 1)


def test_a_split_without_a_seed_keeps_the_order():
    _, data, each = uneven_labels(0)
    assert_array_equal(np.concatenate(make_split(data, (60, 20, 20), None, each)), each)


@pytest.mark.parametrize("seed", [-1, 1.5, "x", 2**32])
def test_a_wrong_seed(seed):
    y, *_ = uneven_labels(0)
    with pytest.raises(pb.InputError, match="seed must be a whole number"):
        pb.evaluate(pb.GaussianNB(), y[:, None], y, seed=seed)
