"""A text column of the textbook methods: its words' plain counts, scored by a family."""

from dataclasses import replace
from functools import cached_property

from plainbayes.families.base import Terms
from plainbayes.families.bernoulli import Bernoulli
from plainbayes.families.multinomial import Multinomial
from plainbayes.model.words.part import WordPart
from plainbayes.model.words.table import AMOUNT, ROWS
from plainbayes.records import Array, Floats, require
from plainbayes.text import Counts


class Words(WordPart, tag="words"):
    settings: Multinomial | Bernoulli  # the family, with no counts

    @cached_property
    def family(self) -> Multinomial | Bernoulli:
        return replace(self.settings, counts=self.table.dense(ROWS if isinstance(self.settings, Bernoulli) else AMOUNT))

    def amounts(self, documents: Counts) -> Array:
        return documents.data

    def terms(self, class_count: Floats, joint: bool) -> Terms:
        return self.family.terms(class_count, joint)

    def check(self) -> None:
        super().check()
        require(isinstance(self.settings, Multinomial | Bernoulli) and isinstance(self.settings.alpha, float), "family")
        require(getattr(self.settings, "gaps", None) is None, "family")
