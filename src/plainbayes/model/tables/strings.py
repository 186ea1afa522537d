"""Text as a Polars column. It stands apart because the drop-ins, which import its neighbours, never load Polars."""

from collections.abc import Sequence

import polars as pl


def strings(texts: Sequence[str | None]) -> pl.Series:
    try:
        return pl.Series(texts, dtype=pl.String)
    except UnicodeEncodeError:  # half of a surrogate pair
        return strings([text and text.encode(errors="backslashreplace").decode() for text in texts])
