"""The calls behind a number: a seeded sample of them, and the query for the rest."""

import re
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from citeaudit.report.audit import PublishedAudit, Row
from citeaudit.warehouse.publishing import quoted

_SAMPLE = """
    with cases as materialized ({query})
    select *, (select histogram(outcome) from cases) as tally
    from cases order by md5($seed::varchar || case_id) limit $count
"""


@dataclass(frozen=True)
class Side:
    """One of the things that a case sets beside each other."""

    heading: str
    text: str = ""  # titles, references and figures, which may be published
    quote: str = ""  # an abstract, a sentence or an answer, which a public site leaves out
    call_id: str | None = None  # its prompt and answers are then shown too


@dataclass(frozen=True)
class Case:
    title: str
    sides: Sequence[Side]
    is_paired: bool = False  # what differs between the texts of its two sides is highlighted


@dataclass(frozen=True)
class Evidence:
    description: str  # of all the cases, as in "references that were not verified"
    cases: Sequence[Case]
    tally: Mapping[str, int]  # of all the cases, by outcome
    query: str


def sampled(
    audit: PublishedAudit, description: str, sql: str, case: Callable[[Row], Case], **values: str
) -> Evidence | None:
    """`sql` gives every case, with a unique `case_id` and an `outcome` in words.

    It names the audit as `$audit`, and `values` likewise. Readers are given it as it ran.
    """
    values |= {"audit": audit.audit_id}
    query = re.sub(r"\$(\w+)", lambda name: quoted(values[name[1]]), textwrap.dedent(sql).strip())
    count, seed = audit.settings.examples, audit.about.seed
    rows = audit.rows(_SAMPLE.format(query=query), seed=seed, count=max(count, 1))
    if not rows:
        return None
    return Evidence(description, [case(row) for row in rows[:count]], rows[0].tally, query)
