"""Saving and loading every kind of model, and files that must be refused."""

import io
import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import plainbayes as pb
from plainbayes.files import model_file
from plainbayes.records import same

STUDENTS = pb.read_table(Path(__file__).parents[2] / "examples" / "students.csv")[:150]
TABLE = STUDENTS.drop("result").with_columns(
    remark=STUDENTS["programme"].fill_null("") + " student, 期中 " + STUDENTS["midterm"].cast(str).fill_null("")
)
COUNTS = STUDENTS.select("age", "absences", "failures").fill_null(0).to_numpy()
LABELS = STUDENTS["result"]
MODELS = {
    "gaussian": (pb.GaussianNB(priors=np.array([0.4, 0.6])), COUNTS),
    "multinomial": (pb.MultinomialNB(alpha=[1, 2, 3]), COUNTS),
    "complement": (pb.ComplementNB(norm=True), COUNTS),
    "bernoulli": (pb.BernoulliNB(binarize=1), COUNTS),
    "categorical": (pb.CategoricalNB(prior_alpha=1), COUNTS),
    "textbook": (pb.NaiveBayes(method="textbook", kinds={"remark": "text"}), TABLE),
    "automatic": (pb.NaiveBayes(kinds={"remark": "text"}), TABLE),
}
SAVED = Path(__file__).parent / "saved_models"

pytestmark = pytest.mark.filterwarnings("ignore::plainbayes.DataNote")


@pytest.fixture(params=MODELS)
def saved(request, tmp_path):
    model, X = MODELS[request.param]
    model.fit(X, LABELS).save(tmp_path / "model.pbm")
    return model, X, tmp_path / "model.pbm"


def rewrite(path, members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def members_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def as_npy(array):
    np.save(content := io.BytesIO(), array)
    return content.getvalue()


def test_a_loaded_model_is_the_same_and_can_go_on_learning(saved):
    model, X, path = saved
    loaded = pb.load(path)
    assert type(loaded) is type(model)
    assert same(loaded.get_params(), model.get_params())
    assert_array_equal(loaded.predict_proba(X), model.predict_proba(X))
    assert_array_equal(*(m.partial_fit(X[:9], LABELS[:9]).predict_proba(X) for m in (loaded, model)))


@pytest.mark.parametrize("name", sorted(path.relative_to(SAVED).as_posix() for path in SAVED.glob("*/*.pbm")))
def test_a_model_of_a_released_format_predicts_as_it_did(name):
    path = SAVED / name
    expected = json.loads((path.parent / "probabilities.json").read_text())[path.stem]
    assert_allclose(pb.load(path).predict_proba(MODELS[path.stem][1][:5]), expected, rtol=1e-6)


def test_every_kind_of_model_is_kept_in_the_current_format():
    assert {path.stem for path in (SAVED / f"v{model_file.VERSION}").glob("*.pbm")} == set(MODELS)


@pytest.mark.parametrize(
    "y", [[True, False], [2.0, -1.0], ["是", "否"], pd.Series(["a", "b"]), np.array(["2020", "2021"], "M8[D]")]
)
def test_labels_keep_their_type(tmp_path, y):
    model = pb.GaussianNB().fit([[0], [1]], y)
    model.save(tmp_path / "m")
    assert_array_equal(pb.load(tmp_path / "m").classes_, model.classes_, strict=True)


def test_a_users_tokenizer_is_asked_for_again(tmp_path):
    model = pb.NaiveBayes(method="textbook", tokenizer=list).fit(["ab", "cd"], [0, 1])
    model.save(tmp_path / "m")
    with pytest.raises(pb.InputError, match="tokenizer="):
        pb.load(tmp_path / "m")
    assert pb.load(tmp_path / "m", tokenizer=list).predict(["d"]) == [1]


def test_a_failed_save_leaves_the_old_file(saved, monkeypatch):
    model, _, path = saved
    before = path.read_bytes()

    def full_disk(*arguments, **keywords):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(np, "save", full_disk)
    with pytest.raises(OSError, match="No space"):
        model.save(path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    "content", [b"", b"age,result\n", pickle.dumps({}), {"data.txt": "x"}, {"manifest.json": "[]"}]
)
def test_a_foreign_file(tmp_path, content):
    path = tmp_path / "m"
    rewrite(path, content) if isinstance(content, dict) else path.write_bytes(content)
    with pytest.raises(pb.InputError, match="not a plainbayes model"):
        pb.load(path)


def test_a_newer_file(tmp_path):
    rewrite(tmp_path / "m", {"manifest.json": json.dumps({"format": model_file.FORMAT, "version": 99})})
    with pytest.raises(pb.InputError, match=r"newer plainbayes.*99"):
        pb.load(tmp_path / "m")


def test_a_file_past_the_size_limit(saved, monkeypatch):
    monkeypatch.setattr(model_file, "MOST_BYTES", 100)
    with pytest.raises(pb.InputError, match="limit"):
        pb.load(saved[2])


@pytest.mark.parametrize("weight", [1, 300, 1e5, 2.0**40, 0.1])
def test_counts_that_are_mostly_zeros_come_back_exactly_and_count_toward_the_limit(tmp_path, monkeypatch, weight):
    X, path = np.random.default_rng(0).poisson(0.02, (6, 20_001)), tmp_path / "model.pbm"
    model = pb.MultinomialNB().fit(X, [0, 1, 2] * 2, np.full(6, weight))
    model.save(path)
    assert same(pb.load(path).model_, model.model_)
    assert sum(map(len, members_of(path).values())) < model.feature_count_.nbytes / 10
    monkeypatch.setattr(model_file, "MOST_BYTES", model.feature_count_.nbytes)
    for call in pb.load, model.save:
        with pytest.raises(pb.InputError, match="limit"):
            call(path)


def test_a_pickled_array_is_not_loaded(saved):
    path = saved[2]
    rewrite(path, members_of(path) | {"0.npy": as_npy(np.array([{}]))})
    with pytest.raises(pb.InputError, match="damaged"):
        pb.load(path)


def test_a_cut_or_corrupted_file_is_refused_or_whole(saved):
    model, X, path = saved
    content, rng = path.read_bytes(), np.random.default_rng(0)
    for place in rng.integers(2, len(content), 40):
        path.write_bytes(content[:place])
        with pytest.raises(pb.InputError, match="damaged"):
            pb.load(path)
        path.write_bytes(content[:place] + bytes([content[place] ^ 0x55]) + content[place + 1 :])
        try:
            loaded = pb.load(path)
        except pb.InputError:
            continue
        assert_array_equal(loaded.predict_proba(X), model.predict_proba(X))  # a byte that zip does not use


def places_in(value):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value[:12]):
        yield value, key
        if isinstance(item, dict | list):
            yield from places_in(item)


def altered(members, rng):
    """A well-formed archive with one wrong array or manifest entry."""
    if rng.random() < 0.5:
        manifest = json.loads(members["manifest.json"])
        places = list(places_in(manifest))
        parent, key = places[rng.integers(len(places))]
        options = [None, -1, 0, 10**12, 0.5, "x", True, [], {}, {"tuple": []}, {"dict": []}]
        parent[key] = options[rng.integers(len(options))]
        return members | {"manifest.json": json.dumps(manifest)}
    name = rng.choice([name for name in members if name.endswith(".npy")])
    array = np.load(io.BytesIO(members[name]))
    options = [array[1:], array[..., 1:], array[::-1], array.ravel(), array[None], np.zeros_like(array)]
    if array.dtype.kind in "iuf":
        options += [array.astype(np.int8), array.astype(np.float32), ~array if array.dtype.kind != "f" else -array]
        options += [array * 100]
    return members | {name: as_npy(options[rng.integers(len(options))])}


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_an_altered_file_gives_probabilities_or_a_clear_error(saved):
    _, X, path = saved
    members, rng, n_refused = members_of(path), np.random.default_rng(0), 0
    for _ in range(150):
        rewrite(path, altered(members, rng))
        try:
            assert_allclose(pb.load(path).predict_proba(X).sum(axis=1), 1)
        except pb.InputError:
            n_refused += 1
    assert n_refused > 50
