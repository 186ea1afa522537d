from html.parser import HTMLParser

import matplotlib as mpl
import numpy as np
import polars as pl
import pytest
from scipy.sparse import csr_array
from sklearn.svm import LinearSVC

import plainbayes as pb
from plainbayes.analysis.reports.charts import save_plot

MARKUP = "<script>x</script>"
MONEY = r"$5 \frac{ $9"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.text, self.chart_text = set(), [], "", []
        self.source, self._in_chart = path.read_text("utf-8"), False
        self.feed(self.source)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes
        self._in_chart = tag == "text"

    def handle_data(self, data):
        self.text += data
        self.chart_text += [data] * self._in_chart


def people(classes=("留下", "离开"), n_rows=200):
    random = np.random.default_rng(0)
    y = np.arange(n_rows) % len(classes)
    hint = np.where(random.random(n_rows) < 0.75, y % 2, 1 - y % 2)
    frame = pl.DataFrame(
        {
            "person_id": [f"P{row:04}" for row in range(n_rows)],
            MARKUP: ["only-me", *np.array([MONEY, "研发部\x07"])[hint[1:]]],
            "age": random.normal(40 + 5 * y, 8).round(),
            "remark": [f"the {row} day was {'很累' if tired else 'fine'} at work" for row, tired in enumerate(hint)],
        }
    )
    return frame, pl.Series("结果", np.array(classes)[y])


def reported(path, X, y, model=None, **options):
    model = model or pb.NaiveBayes(method="textbook")
    pb.write_report(path, pb.evaluate(model, X, y, cv=2), model.fit(X, y), X, y, **options)
    return Page(path)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", ["auto", "textbook"])
def test_the_page_is_whole_offline_and_holds_users_text_as_text(tmp_path, method):
    X, y = people((MARKUP, "离开"))
    options = {"reading": [f"read {MARKUP}"], "command": f"plainbayes train '{MARKUP}'"}
    page = reported(tmp_path / "report.html", X, y, pb.NaiveBayes(method=method), **options)
    for part in "“结果”", "right answer for", "confusion", "calibration", "ROC", "Telling words", *options["reading"]:
        assert part in page.text
    assert options["command"] in page.text
    assert {MARKUP, MONEY, r"研发部\x07", "离开", "很累"} <= set(page.chart_text)
    assert not page.tags & {"script", "img", "image", "link", "a", "iframe"}
    assert "://" not in page.source and "\x07" not in page.source
    assert all(value.startswith("#") for name, value in page.attributes if name.endswith(("href", "src")))


def test_no_row_is_shown_unless_asked(tmp_path):
    X, y = people()
    private = reported(tmp_path / "report.html", X, y).source
    assert not any(cell in private for cell in ["only-me", *X["person_id"], *X["remark"]])
    worst = pb.evaluate(pb.NaiveBayes(method="textbook"), X, y, cv=2).suspects[0].row
    assert X["person_id"][worst] in reported(tmp_path / "report.html", X, y, show_rows=True).text


def test_cells_of_other_rows_are_not_shown_for_the_test_rows(tmp_path):
    X, y = people()
    result = pb.evaluate(pb.NaiveBayes(), X[:100], y[:100], test=(X[100:], y[100:]))
    pb.write_report(tmp_path / "report.html", result, None, X[:100], y[:100], show_rows=True)
    page = Page(tmp_path / "report.html")
    assert "second look" in page.text and "P00" not in page.text


@pytest.mark.parametrize("n_classes", [1, 3, 12, 40])
def test_any_number_of_classes(tmp_path, n_classes):
    X, y = people([f"_类{label}" for label in range(n_classes)])
    assert "_类0" in reported(tmp_path / "report.html", X.drop("remark"), y).text


def test_drop_ins_and_other_libraries_models(tmp_path):
    random, path = np.random.default_rng(0), tmp_path / "report.html"
    y = np.arange(100) % 2
    X = random.poisson(np.where(y[:, None], [3, 1], [1, 3]))
    assert {"x0", "x1"} <= set(reported(path, csr_array(X), y, pb.MultinomialNB()).chart_text)
    assert "bell curves" in reported(path, X, y, pb.GaussianNB()).text
    pb.write_report(path, pb.evaluate(LinearSVC(), X, y, split=(6, 2, 2)))
    assert "validation" in Page(path).text and "ROC" not in Page(path).text


def test_the_evidence_chart_shows_the_chance_given_each_value():
    X, y = [["a"]] * 10 + [["b"]] * 10, [1] * 6 + [0] * 4 + [1] + [0] * 9
    model = pb.NaiveBayes(method="textbook", alpha=0, kinds={0: "category"}).fit(X, y)
    assert [bar.get_width() for bar in pb.plot_evidence(model, "x0").axes[0].patches] == pytest.approx([0.6, 0.1])
    with pytest.raises(pb.InputError, match="Did you mean 'x0'"):
        pb.plot_evidence(model, "X0")
    with pytest.raises(pb.InputError, match="no telling words"):
        pb.plot_words(model)


def test_plots_from_python_change_no_setting_and_are_saved_whole(tmp_path):
    settings, (X, y) = dict(mpl.rcParams), people((MONEY, "b"))
    model, result = pb.NaiveBayes().fit(X, y), pb.evaluate(pb.NaiveBayes(), X, y, cv=2)
    for figure in result.plot_calibration(), result.plot_roc(), pb.plot_columns(model), pb.plot_words(model):
        assert "<text" in figure._repr_svg_()
    result.plot_confusion().savefig(tmp_path / "own.png")
    save_plot(result.plot_confusion(), tmp_path / "matrix.png")
    assert (tmp_path / "matrix.png").read_bytes().startswith(b"\x89PNG") and dict(mpl.rcParams) == settings
    for name, message in ("matrix.csv", "End its name"), ("absent/matrix.svg", "cannot be written"):
        with pytest.raises(pb.InputError, match=message):
            save_plot(result.plot_roc(), tmp_path / name)
