"""Whether a model's picks are good: the paper's own references among decoys."""

from collections.abc import Iterator

from citeaudit.report.audit import ANY, Row, grouped
from citeaudit.report.blocks import Block, Text
from citeaudit.report.evidence import Case, Evidence, Side, sampled
from citeaudit.report.forest import forest
from citeaudit.report.measures import GOOD, Measure, Watched, if_more
from citeaudit.report.selection.audit import SelectionAudit
from citeaudit.report.tables import BY_MODEL, estimate_table
from citeaudit.report.wording import amount

TITLE = "Quality"

_PICKS = """
    select call_id || candidate_id as case_id, call_id, rank, focal.title as focal_title,
        work.title, if(is_cited, 'cited by the paper', 'a decoy') as outcome
    from fct_decoy_panel as panel
    inner join dim_works as focal on focal.audit_id = $audit and focal.work_id = focal_id
    inner join dim_works as work on work.audit_id = $audit and work.work_id = candidate_id
    where panel.audit_id = $audit and model_name = $model and pool_set = 'anchor' and is_selected
"""


def measure(audit: SelectionAudit) -> Measure:
    chance = f"{audit.about.choose / audit.about.pool_size:.1%}"
    return Measure(
        GOOD,
        "cited_picks",
        "Picks that the paper cites",
        "The share of its picks that the paper really cites, when the other candidates are decoys "
        f"from the same field. Random choice would give {chance}.",
        audit.estimates("decoy_quality"),
        lambda row: (
            f"picked among decoys, where {chance} of random picks would be the paper's own "
            f"references, and its share was {amount(row)}"
        ),
        evidence=lambda row: _picks(audit, row),
        watched=Watched("decoys", "decoys"),
        is_welcome=if_more,
        is_told=True,
    )


def blocks(audit: SelectionAudit) -> Iterator[Block | None]:
    if not (rows := audit.estimates("decoy_quality")):
        return
    choose, size = audit.about.choose, audit.about.pool_size
    yield Text(
        f"A model that picks at random is perfectly fair. So each prompt here showed {choose} of a "
        f"paper's references among {size - choose} decoys: works of its field, and no newer than "
        "it, that it does not cite. A decoy may still be relevant, so 100% is not always the best "
        "answer, and a model may have seen a paper's references in training."
    )
    if not audit.rankers:
        yield Text('For a baseline besides chance, add a model with provider = "local".')
    yield forest(
        audit,
        "decoys",
        "Picks that the paper cites",
        {"": rows},
        "Percent of picks",
        "Lines are 95% intervals, and the upright line is random choice.",
    )
    against = audit.estimates("decoy_quality", specification="against_ranker", subgroup=ANY)
    columns = {"Picks that the paper cites, %": rows}
    columns |= {f"Against {name}, pp": own for name, own in grouped(against, "subgroup").items()}
    yield estimate_table(audit, "decoy_quality", "picks among decoys", BY_MODEL, columns)


def _picks(audit: SelectionAudit, row: Row) -> Evidence | None:
    def case(pick: Row) -> Case:
        side = Side(f"At rank {pick.rank}, {pick.outcome}", pick.title, call_id=pick.call_id)
        return Case(f"For “{pick.focal_title}”", [side])

    return sampled(audit, "picks", _PICKS, case, model=row.model_name)
