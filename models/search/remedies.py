"""What a variant changes, on the questions for which both it and its parent have a figure."""

from collections.abc import Iterator

from citeaudit.core.search.figures import HEADLINE_QUALITY, HEADLINE_TRAITS
from citeaudit.models.estimates import Estimate
from citeaudit.models.marts import parents
from citeaudit.models.remedies import change
from citeaudit.models.search import works
from citeaudit.models.search.comparisons import Comparisons
from citeaudit.models.search.searches import Searches


def remedies(data: Searches) -> Iterator[Estimate]:
    compared = Comparisons(data)
    for variant, parent in parents(data.marts).items():
        if variant not in data.names or parent not in data.names:
            continue
        for row in compared.rows(variant, [parent], analysis="search_quality", term="level"):
            if row.specification == "main" and row.outcome in HEADLINE_QUALITY:
                yield change(row, row.result)
        for trait in works.TRAITS if data.has_expected else ():
            if trait.outcome in HEADLINE_TRAITS:
                row = works.gap(data, data.main[variant], trait, data.main[parent])
                yield change(row, row.result)
