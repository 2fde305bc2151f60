"""The calls behind a number: a seeded sample of them, and the query for the rest."""

import re
import textwrap
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import duckdb

from citeaudit.report.audit import PublishedAudit, Row, grouped
from citeaudit.warehouse.publishing import quoted

PROMPTS = """
    select call_id, system, prompt as text from prompt_texts
    where audit_id = $audit and call_id in ({calls})
"""
ANSWERS = """
    select call_id, outcome, reason, text from answer_texts
    where audit_id = $audit and call_id in ({calls}) and outcome != 'failed'
    order by attempt_number
"""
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
    wrong: Collection[str] | None = None  # if so only in the lines with these labels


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


def texts_of(audit: PublishedAudit, sql: str, call_ids: Collection[str]) -> dict[str, list[Row]]:
    """By call, from `PROMPTS` or `ANSWERS`. Those read raw/, which a report can go without."""
    with suppress(duckdb.CatalogException, duckdb.InvalidInputException):
        calls = ", ".join(map(quoted, sorted(call_ids)))
        rows = audit.query(sql.format(calls=calls)) if call_ids else []
        return grouped((row for row in rows if row.text is not None), "call_id")
    return {}
