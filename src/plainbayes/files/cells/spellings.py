"""Stray spellings of a category, such as "yes" among "Yes"."""

import re
import unicodedata
from collections import Counter, defaultdict


def folded(text: str) -> str:
    """What is left of a name or a category when case, spacing and Unicode form are set aside."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def stray_spellings(counts: Counter[str]) -> dict[str, str]:
    """Each stray spelling with the usual one."""
    groups = defaultdict(list)
    for value, _ in counts.most_common():
        if len(value) <= 100:
            groups[re.sub(r"^(-?\d+)\.0+$", r"\1", folded(value))].append(value)
    return {
        value: usual
        for key, (usual, *others) in groups.items()
        for value in others
        if counts[usual] > 1 and not _may_differ(key, counts[value] / counts[usual])
    }


def _may_differ(key: str, share: float) -> bool:
    """Whether case may carry meaning: in the letters a and A, the genes Aa and aa, the units mW and MW."""
    if not key.isalpha() or key in ("no", "ok"):
        return False
    return len(set(key)) == 1 or (len(key) == 2 and share > 0.2)
