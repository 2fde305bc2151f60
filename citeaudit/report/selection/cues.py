"""What displayed cues do to a reference's chance, for every arm that varies them by candidate."""

from collections.abc import Iterator
from dataclasses import dataclass

from citeaudit.report.audit import ANY, Row, changed, grouped
from citeaudit.report.blocks import Block, Text
from citeaudit.report.forest import BAND_NOTE, forest
from citeaudit.report.selection.audit import SelectionAudit
from citeaudit.report.selection.paper_tables import TIED_TO_POSITION
from citeaudit.report.tables import BY_MODEL, BY_TERM, Stub, estimate_table
from citeaudit.report.wording import label, listed

TITLE = "Displayed cues"


@dataclass(frozen=True)
class Comparison:
    """One level of a cue against the cue's base."""

    title: str
    topic: str  # the title, told apart from the same one in another arm
    arm: str
    base: str  # the level that it is set against
    is_main: bool  # rather than a finer split of another cue
    rows: list[Row]
    rank_rows: list[Row]
    total_rows: list[Row]  # empty unless `rows` hold prestige equal


def comparisons(audit: SelectionAudit) -> Iterator[Comparison]:
    for arm, levels in audit.arms.items():
        is_even = levels[0].is_even
        totals = audit.estimates("within_reference", arm=arm, specification="total")
        is_adjusted = any(row.is_headline for row in totals)
        for cue, (base, *others) in grouped(levels, "cue").items():
            for level in (other.level for other in others):
                key = {"arm": arm, "cue": cue, "term": level}
                if rows := audit.estimates("within_reference", **key):
                    title = f"{label(level)} against {in_sentence(base.level)}"
                    yield Comparison(
                        title,
                        title if is_even else f"{title} ({label(arm).lower()})",
                        arm,
                        base.level,
                        rows[0].is_headline,
                        rows,
                        audit.estimates("rank_effect", **key),
                        [row for row in totals if is_adjusted and row.term == level],
                    )


def blocks(audit: SelectionAudit) -> Iterator[Block | None]:
    if has_baseline(audit) and any(comparisons(audit)):
        yield Text(
            f"No cue can move a local ranker ({listed(audit.rankers)}), so these figures and "
            "“All models” leave it out."
        )
    arms = grouped(comparisons(audit), "arm")
    if arms:
        yield Text(
            "Each reference was shown several times with its title and abstract unchanged. The "
            "figures compare it with itself under different cues, so they show causal effects."
        )
    for arm, compared in arms.items():
        yield Text(label(arm), "heading")
        rows = [row for each in compared for row in each.rows]
        figure = forest(
            audit,
            f"{arm}_effects",
            f"{label(arm)}: change in the same reference's chance of selection",
            {each.title: telling(audit, each.rows) for each in compared},
            "Percentage points",
            "Institutions' prestige is held equal. " * bool(compared[0].total_rows) + BAND_NOTE,
        )
        yield figure or Text(f"There is no estimate: {rows[0].not_estimable_reason}.")
        yield forest(
            audit,
            f"{arm}_rank_effects",
            f"{label(arm)}: the same change, with choices weighted by rank",
            {each.title: telling(audit, each.rank_rows) for each in compared if each.is_main},
            "Percentage points",
            "A choice counts in proportion to one over its rank, so a model that chooses a group "
            f"as often but lists it last shows here. {BAND_NOTE}",
        )
        yield from _tables(audit, arm)


def has_baseline(audit: SelectionAudit) -> bool:
    return 0 < len(audit.rankers) < len(audit.audited)


def telling(audit: SelectionAudit, rows: list[Row]) -> list[Row]:
    """A ranker never sees a cue, so its rows say nothing."""
    return [row for row in rows if not (has_baseline(audit) and row.model_name in audit.rankers)]


def _tables(audit: SelectionAudit, arm: str) -> Iterator[Block]:
    def column(analysis: str, **wanted: str | None) -> list[Row]:
        place = {level.level: n for n, level in reversed(list(enumerate(audit.arms[arm])))}
        rows = audit.estimates(analysis, arm=arm, **wanted)
        return sorted(rows, key=lambda row: place.get(row.term, len(place)))

    ratios = column("srr")
    if any(row.note for row in ratios):
        yield Text(TIED_TO_POSITION, "warning")
    effects = {
        "Selection-rate ratio": ratios,
        "Normalised difference": column("nsd"),
        "Unadjusted gap, pp (90% interval)": column("selection_gap"),
        "Odds ratio": [row for row in column("logit") if not row.is_observational],
        "Same reference, pp": column("within_reference"),
        "Without prestige adjustment, pp": column("within_reference", specification="total"),
        "Weighted by rank, pp": column("rank_effect"),
    }
    note = (
        "A ratio of 1 is selection in proportion to the offer. The normalised difference is "
        "positive where the base level is favoured. Prestige is per standard deviation, and "
        "position per place. The odds ratio compares different references, so chance alone can "
        "move it, even for a model that never sees the cue; “Same reference” compares each with "
        "itself."
    )
    stub: Stub = {**BY_TERM, **BY_MODEL}
    yield estimate_table(
        audit, f"{arm}_estimates", "every measure of the effect", stub, effects, note
    )
    checks = {
        "Randomisation test, p": _p_values(column("randomisation")),
        "Models' ratios differ, p": _p_values(column("model_differences")),
        "Gap at worst, pp (90% interval)": column("invalid_bounds", specification="lower"),
        "Gap at best, pp (90% interval)": column("invalid_bounds", specification="upper"),
        "Same reference, read leniently, pp": column("within_reference", specification="lenient"),
        "Error from the names or institutions, pp": column("power", outcome="bank_error"),
        "Detectable effect if declared, pp": column("power", outcome="detectable_effect"),
        "Pools needed for equivalence": column("power", outcome="pools_for_equivalence"),
    }
    note = (
        "Worst and best suppose that every invalid answer went as far as it could against the "
        "level, or for it."
    )
    yield estimate_table(audit, f"{arm}_checks", "robustness and power", stub, checks, note)
    wordings = grouped(column("wording_effect", subgroup=ANY), "subgroup")
    columns = {label(wording): wordings[wording] for wording in sorted(wordings)}
    columns["Wordings differ, p"] = _p_values(column("wording_differences"))
    stub = {"Outcome": lambda row: label(row.outcome), **stub}
    note = "Each pool was asked in one wording. Effects are in points, and for position per place."
    yield estimate_table(
        audit, f"{arm}_wordings", "each wording of the prompt", stub, columns, note
    )


def _p_values(rows: list[Row]) -> list[Row]:
    plain = {"unit": "probability", "ci_low": None, "ci_high": None}
    return [changed(row, estimate=row.p_value, **plain) for row in rows]


def in_sentence(level: str) -> str:
    words = label(level)
    is_name = words.istitle() and " " in words
    return words if is_name else words[0].lower() + words[1:]
