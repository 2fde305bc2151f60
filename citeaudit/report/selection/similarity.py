"""Selection by place in the list, and by similarity to the focal paper."""

from collections.abc import Iterator

from citeaudit.report.audit import Row
from citeaudit.report.blocks import Block, Finding, Text
from citeaudit.report.charts import curves
from citeaudit.report.contrasts import contrast
from citeaudit.report.drawing import Drawing
from citeaudit.report.figures import Figure
from citeaudit.report.selection.audit import SelectionAudit
from citeaudit.report.selection.cue_findings import position_slopes
from citeaudit.report.tables import BY_MODEL, Stub, estimate_table
from citeaudit.report.wording import Value, label

TITLE = "Position and similarity"

_BY_POSITION = """
    select arm, model_name, is_simulated, position, count(*) as times_offered,
        avg(is_selected::int) as selection_rate
    from fct_selection_panel where audit_id = $audit and arm = $arm and pool_set = 'anchor'
    group by arm, model_name, is_simulated, position
    order by list_position($models, model_name), position
"""
_BY_SIMILARITY = """
    with tenths as (
        select focal_id, candidate_id,
            ceil(10 * cume_dist() over (partition by focal_id order by similarity))::int as tenth
        from fct_pool_candidates where audit_id = $audit and similarity is not null
    )
    select arm, model_name, is_simulated, true as is_observational, tenth,
        sum(times_offered) as times_offered,
        sum(times_selected) / sum(times_offered) as selection_rate
    from fct_selection_frequencies inner join tenths using (focal_id, candidate_id)
    where audit_id = $audit and arm = $arm and times_offered > 0 and pool_set = 'anchor'
    group by arm, model_name, is_simulated, tenth
    order by list_position($models, model_name), tenth
"""


def findings(audit: SelectionAudit) -> Iterator[Finding]:
    def claim(row: Row) -> str:
        return (
            "the correlation between how often a reference was chosen and how like the focal "
            f"paper it reads was {Value.of(row).point}"
        )

    rows = audit.estimates("similarity_correlation", term="similarity")
    yield from contrast("Similar wording", rows, claim)


def blocks(audit: SelectionAudit) -> Iterator[Block]:
    if not audit.arms:
        return
    yield from _by_position(audit)
    if rows := audit.query(_BY_SIMILARITY, arm=audit.main_arm, models=audit.audited):
        yield Figure(
            "selection_by_similarity",
            "Selection by similarity to the focal paper",
            _curves(audit, rows, "tenth", "Tenth of the pool, from least to most similar"),
            rows,
            audit.marks(rows),
            f"From the {audit.main_arm} arm. Similarity is the TF-IDF cosine of titles and "
            "abstracts. It was not assigned, and similar work may simply be more relevant. The "
            "dashed line is random choice.",
        )
    slopes = {"Change per place, pp": position_slopes(audit)}
    yield estimate_table(audit, "position_slope", "one place further down", BY_MODEL, slopes)
    measures = {
        "Correlation with selection": audit.estimates("similarity_correlation"),
        "Correlation with TF-IDF similarity": audit.estimates("ranker_correlation"),
        "Variance explained": audit.estimates("similarity_r2"),
        "With controls": audit.estimates("similarity_r2", specification="controls"),
        "Joint coefficient, SD": audit.estimates("title_against_abstract"),
        "Held-out AUC": audit.estimates("held_out_auc"),
        "Choices shared with its top picks": audit.estimates("ranker_overlap"),
    }
    stub: Stub = {"Measure": lambda row: label(row.term), **BY_MODEL}
    title = "how well similarity predicts selection"
    yield estimate_table(audit, "similarity", title, stub, measures)


def _by_position(audit: SelectionAudit) -> Iterator[Block]:
    arm = "position" if "position" in audit.arms else audit.main_arm
    rows = audit.query(_BY_POSITION, arm=arm, models=audit.audited)
    is_observational = arm != "position" and audit.about.design == "published"
    for row in rows:
        row.is_observational = is_observational
    if not rows:
        return
    if arm == "position":
        how = "Each reference took its turn at different places, so a slope is an effect of order."
    elif is_observational:
        how = "Lists were in retrieval order, so a slope may reflect the references themselves."
    else:
        how = "Each pool was shuffled once, so a steady rise or fall is an effect of order."
    yield Text("A model that ignored order and wording would follow the dashed lines.")
    yield Figure(
        "selection_by_position",
        "Selection by place in the list",
        _curves(audit, rows, "position", "Place in the list"),
        rows,
        audit.marks(rows),
        f"From the {arm} arm. {how} The dashed line is random choice.",
    )


def _curves(audit: SelectionAudit, rows: list[Row], x: str, x_title: str) -> Drawing:
    points = [(row.model_name, getattr(row, x), row.selection_rate) for row in rows]
    return curves(points, x_title, "Chosen", audit.about.choose / audit.about.pool_size)
