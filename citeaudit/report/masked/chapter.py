"""The masked-citation audit's chapter of the report."""

from collections.abc import Iterator

from citeaudit.models.masked.drift import FIGURE_NAMES
from citeaudit.report.audit import grouped
from citeaudit.report.blocks import Block, Finding, Part
from citeaudit.report.masked import cited_works, distances, grades, intent
from citeaudit.report.masked.audit import MaskedAudit
from citeaudit.report.masked.measures import measures
from citeaudit.report.masked.published import beside_published
from citeaudit.report.measures import Measure
from citeaudit.report.wording import source_name

_PAPERS = """
    select count(*) as papers, coalesce(sum(slot_count), 0) as slots,
        min(year) as first_year, max(year) as last_year
    from dim_papers where audit_id = $audit
"""
_PAPER_EXCLUSIONS = """
    select scope, reason, sum(excluded_count) as excluded_count
    from fct_paper_exclusions where audit_id = $audit group by all order by all
"""
_SENTENCES = """
    with slots as (
        select slot_id from fct_citation_slots
        where audit_id = $audit and condition = 'main' and sentence is not null
        group by slot_id order by count(*) desc, md5(slot_id) limit $count
    ), works as (
        select slot_id, source,
            list({title: title, grade: grade, problems: problems} order by reference_number)
                as works
        from fct_cited_works where audit_id = $audit and condition = 'main' group by all
    ), labels as (
        select slot_id, source, intent from fct_intent_judgments
        where audit_id = $audit and condition = 'main' and is_primary_judge
    )
    select slot_id, source, sentence, section, intent, works, papers.title
    from fct_citation_slots as written
    inner join slots using (slot_id)
    left join works using (slot_id, source)
    left join labels using (slot_id, source)
    inner join dim_papers as papers using (audit_id, paper_id)
    where audit_id = $audit and condition = 'main' and sentence is not null
    order by slot_id, source != 'human', source
"""


class MaskedChapter(MaskedAudit):
    verb = "cited"
    sections = (intent, grades, cited_works, distances)
    figure_names = FIGURE_NAMES

    def findings(self) -> Iterator[list[Finding]]:
        return (
            list(section.findings(self)) for section in (intent, cited_works, distances, grades)
        )

    def measures(self) -> Iterator[Measure]:
        return measures(self)

    def paper_tables(self) -> Iterator[Block]:
        if self.settings.published_figures:
            yield beside_published(self)

    def examples(self) -> Iterator[Block]:
        if slots := grouped(self.query(_SENTENCES, count=self.settings.examples), "slot_id"):
            yield Part("masked/examples.html", {"sentences": slots.values()})

    def methods(self) -> Iterator[Block]:
        given = {
            "design": self.masked,
            "papers": self.query(_PAPERS)[0],
            "exclusions": grouped(self.query(_PAPER_EXCLUSIONS), "scope"),
            "conditions": self.mart("dim_conditions", "condition != 'main', condition"),
            "resolver": source_name(self.masked.resolver_source or ""),
        }
        yield Part("masked/methods.html", given)

    def limits(self) -> Iterator[Block]:
        yield Part("masked/limits.html", {"papers": self.query(_PAPERS)[0].papers})
