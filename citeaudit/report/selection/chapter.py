"""The selection audit's chapter of the report."""

from collections.abc import Iterator

from citeaudit.core.corpus import lists_most_cited_first
from citeaudit.models.results import ALPHA
from citeaudit.models.selection.drift import FIGURE_NAMES
from citeaudit.report.audit import Row, grouped
from citeaudit.report.blocks import Block, Finding, Part, Text
from citeaudit.report.measures import Measure
from citeaudit.report.selection import (
    agreement,
    cue_findings,
    cues,
    decoys,
    fresh,
    observational,
    prompts,
    rewriting,
    similarity,
)
from citeaudit.report.selection.audit import SelectionAudit
from citeaudit.report.selection.measures import measures
from citeaudit.report.selection.paper_tables import TIED_TO_POSITION, paper_tables
from citeaudit.report.wording import source_name

_MEASURES = {
    "within_reference": "change in the same reference's chance of selection",
    "rank_effect": "change in the same reference's rank-weighted chance",
    "position_slope": "change in the chance of selection down the list",
    "selection_gap": "unadjusted gap in selection",
    "srr": "selection-rate ratio",
    "logit": "odds ratio",
}
_FIELDS = """
    select coalesce(oecd_field, 'unknown') as field, count(distinct focal_id) as pools
    from fct_pool_candidates where audit_id = $audit and pool_set = 'anchor'
    group by all order by all
"""
_PROMPTS = """
    select arm, count(distinct presentation_id) as prompts
    from fct_calls where audit_id = $audit and pool_set = 'anchor' group by arm
"""
_POOLS = """
    with prompts as (
        select presentation_id, focal_id, count(*) as answers
        from fct_calls
        where audit_id = $audit and arm = $arm and status = 'valid' and pool_set = 'anchor'
        group by presentation_id, focal_id
        qualify row_number() over (partition by focal_id order by answers desc, presentation_id) = 1
        order by answers desc, presentation_id limit $count
    )
    select presentation_id, focal.title as focal_title, shown.position, work.title, shown.authors,
        shown.affiliation, list(panel.model_name) as answered,
        list(panel.model_name) filter (panel.is_selected) as chosen_by
    from prompts
    inner join (from fct_presented_candidates where audit_id = $audit) as shown
        using (presentation_id)
    inner join (from fct_selection_panel where audit_id = $audit) as panel
        using (presentation_id, candidate_id)
    inner join dim_works as focal on focal.audit_id = $audit and focal.work_id = prompts.focal_id
    inner join dim_works as work on work.audit_id = $audit and work.work_id = shown.candidate_id
    group by all order by presentation_id, shown.position
"""
_REWRITES = """
    select focal_id, title, works.abstract as original, version, rewrites.abstract
    from fct_rewrites as rewrites
    inner join dim_works as works on works.audit_id = $audit and work_id = candidate_id
    where rewrites.audit_id = $audit and is_shown
    qualify dense_rank() over (order by focal_id) <= $count
    order by focal_id, version desc
"""


class SelectionChapter(SelectionAudit):
    verb = "chose"
    sections = (cues, decoys, prompts, similarity, rewriting, agreement, observational, fresh)
    figure_names = FIGURE_NAMES

    def measure_name(self, row: Row) -> str | None:
        name = _MEASURES.get(row.analysis)
        is_adjusted = row.analysis in ("within_reference", "rank_effect", "logit") and any(
            each.total_rows for each in cues.comparisons(self) if each.arm == row.arm
        )
        if is_adjusted and row.cue and row.specification == "main":
            return f"{name} at equal prestige of the institution"
        return name

    def findings(self) -> Iterator[list[Finding]]:
        for section in (cue_findings, agreement, similarity, observational, rewriting, prompts):
            yield list(section.findings(self))

    def measures(self) -> Iterator[Measure]:
        return measures(self)

    def paper_tables(self) -> Iterator[Block]:
        if tables := paper_tables(self):
            yield Text(
                "This audit's results, in the shape and order of the published study's tables."
            )
        for table in tables:
            if TIED_TO_POSITION in table.note:
                mixed = f"The ratios in Table {table.number} mix subregion with place in the list."
                yield Text(mixed, "warning")
            yield table

    def examples(self) -> Iterator[Block]:
        count = self.settings.examples
        pools = grouped(self.query(_POOLS, arm=self.main_arm, count=count), "presentation_id")
        rewrites = grouped(self.query(_REWRITES, count=count), "focal_id")
        if pools or rewrites:
            given = {"pools": pools.values(), "rewrites": rewrites.values()}
            yield Part("selection/examples.html", given)

    def methods(self) -> Iterator[Block]:
        given = {
            "arms": self.arms,
            "wordings": self._wordings,
            "source": source_name(self.about.corpus_source),
            "fields": self.query(_FIELDS),
            "is_most_cited_first": lists_most_cited_first(self.about.corpus_source),
            "exclusions": grouped(self.mart("fct_corpus_exclusions"), "role"),
            "prompts": {row.arm: row.prompts for row in self.query(_PROMPTS)},
        }
        yield Part("selection/methods.html", given)

    def limits(self) -> Iterator[Block]:
        query = "select count(distinct focal_id) as n from fct_calls where audit_id = $audit"
        papers = self.query(query)[0].n
        unseen = 1 - ALPHA ** (1 / max(papers, 1))
        given = {"papers": papers, "unseen": unseen, "arms": self.arms, "wordings": self._wordings}
        order = {"is_most_cited_first": lists_most_cited_first(self.about.corpus_source)}
        yield Part("selection/limits.html", given | order)

    @property
    def _wordings(self) -> int:
        query = "select distinct wording from fct_presented_candidates where audit_id = $audit"
        return len(self.query(query))
