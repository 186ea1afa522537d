"""The options that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, _ActionsContainer
from collections.abc import Callable

from plainbayes.errors import InputError, quoted


def add_data(parser: ArgumentParser, required: bool = True) -> None:
    parser.add_argument(
        "data",
        metavar="DATA",
        nargs="+" if required else "*",
        help="CSV, TSV, Excel, Parquet or JSON Lines files, a folder of text files, or - for standard input",
    )


def add_model(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a file that train, or save() in Python, wrote")


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the summary as one JSON object")


def add_reading(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("reading a file (rarely needed: these are detected)").add_argument
    add("--sep", metavar="CHAR", help="the separator, such as ';' or tab")
    add("--encoding", metavar="NAME", help="such as utf-8, gbk or cp1252")
    add("--header", action=BooleanOptionalAction, help="whether a row names the columns")
    add("--missing", metavar="TEXT", action="append", help="how a gap is written, in place of ?, NA, null; repeatable")
    add("--decimal", metavar="MARK", help="the decimal mark, . or ,")
    add("--day-first", action="store_const", const=True, help="01/02/2024 is in February")
    add("--month-first", dest="day_first", action="store_const", const=False, help="01/02/2024 is in January")
    add("--sheet", metavar="NAME", help="a workbook's sheet, by name or position")


def add_target(parser: ArgumentParser, bands: bool = True) -> None:
    """Without `bands`, for a saved model, which knows its target."""
    add = parser.add_argument_group("the target").add_argument
    known = "" if bands else " (default: the one that the model was trained on)"
    add("-t", "--target", metavar="COLUMN", help=f"the column to predict: a name, or a position from 0{known}")
    if bands:
        add("--cuts", metavar="N,N", type=numbers, default=(), help="cut a numeric target; N starts the band above")
        add("--bands", metavar="NAME,NAME", type=words, default=(), help="names for the bands, from the lowest up")
    add(
        "--relabel",
        metavar=("OLD", "NEW"),
        nargs=2,
        action="append",
        default=[],
        help="read the label OLD as NEW, or leave its rows out if NEW is ''; repeatable",
    )
    add("--weight", metavar="COLUMN", help=f"a column that says how many rows each row counts for{known}")


def add_columns(parser: ArgumentParser, choose: bool = True) -> None:
    """Without `choose`, for a saved model, which knows its columns unless it was fitted on a bare array."""
    add = parser.add_argument_group("the columns (by name or position; repeat, or join with commas)").add_argument
    when = "" if choose else ", for a model that takes its columns by position"
    add("--drop", metavar="COLUMNS", action="append", default=[], help=f"leave these out{when}")
    if choose:
        add("--only", metavar="COLUMNS", action="append", default=[], help="use only these")
        add(
            "--kind",
            metavar="COLUMNS=KIND",
            type=assignment(str),
            action="append",
            default=[],
            help="take these as number, category, date or text; or as the group whose rows are held out together",
        )


def add_folds(parser: _ActionsContainer) -> None:
    parser.add_argument("--folds", metavar="N", type=at_least(2), default=5, help="of cross-validation (default: 5)")
    parser.add_argument("--seed", metavar="N", type=at_least(0), default=0, help="another shuffle of the folds")


def add_segmented(parser: _ActionsContainer) -> None:
    parser.add_argument(
        "--segmented",
        dest="tokenizer",
        action="store_const",
        const="segmented",
        help="Chinese or Japanese text already has spaces between its words",
    )


def add_plot(parser: ArgumentParser) -> None:
    parser.add_argument("--plot", metavar="FILE", type=_plot_file, help="draw the result in a .png, .svg or .pdf file")


def add_scoring(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("a threshold, for two classes")
    goal = group.add_mutually_exclusive_group()
    goal.add_argument("--precision", metavar="SHARE", type=share, help="this share of the rows flagged must be right")
    goal.add_argument("--recall", metavar="SHARE", type=share, help="this share of the class must be found")
    group.add_argument("--class", dest="label", metavar="LABEL", help="the class to flag (default: the rarer one)")
    add = parser.add_argument_group("more to read").add_argument
    add("--mislabelled", metavar="N", type=at_least(1), help="list the N rows most likely to have a wrong label")
    add("--report", metavar="FILE.html", help="write a page for someone who is no statistician")
    add("--report-rows", action="store_true", help="let that page show the likely mislabelled rows")


def _plot_file(path: str) -> str:
    from plainbayes.analysis.reports.charts import plot_format

    try:
        plot_format(path)
    except InputError as error:
        raise ArgumentTypeError(error) from None
    return path


def assignment(read: Callable[[str], object]) -> Callable[[str], tuple[str, object]]:
    def pair(text: str) -> tuple[str, object]:
        columns, _, value = text.rpartition("=")
        if not columns:
            raise ArgumentTypeError(f"{quoted(text)} is not a column, an equals sign and a value")
        return columns, read(value)

    return pair


def words(text: str) -> list[str]:
    return [word.strip() for word in text.replace("，", ",").split(",")]


def numbers(text: str) -> list[float]:
    try:
        return list(map(float, words(text)))
    except ValueError:
        raise ArgumentTypeError(f"{quoted(text)} is not numbers joined by commas") from None


def share(text: str) -> float:
    value, *more = numbers(text.removesuffix("%"))
    value /= 100 if text.endswith("%") else 1
    if more or not 0 < value <= 1:
        raise ArgumentTypeError(f"{quoted(text)} is not a share, such as 0.95 or 95%")
    return value


def at_least(least: int) -> Callable[[str], int]:
    def count(text: str) -> int:
        if not text.isdecimal() or not least <= int(text) < 1 << 32:
            raise ArgumentTypeError(f"{quoted(text)} is not a whole number of {least} or more")
        return int(text)

    return count


def add_study(parser: ArgumentParser) -> None:
    """For a command that tries several models on the same folds."""
    add_folds(parser)
    add_plot(parser)
    add_json(parser)
    add_target(parser)
    add_columns(parser)
    add_reading(parser)
