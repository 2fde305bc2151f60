"""What displayed cues do to a reference's chance, for every arm that varies them by candidate."""

from collections.abc import Iterator
from dataclasses import dataclass

from citeaudit.report.audit import POOLED, Row, changed, grouped
from citeaudit.report.blocks import Block, Finding, Text
from citeaudit.report.contrasts import DIFFERENCES, contrast
from citeaudit.report.forest import BAND_NOTE, forest
from citeaudit.report.selection.audit import SelectionAudit
from citeaudit.report.selection.paper_tables import TIED_TO_POSITION
from citeaudit.report.tables import BY_MODEL, BY_TERM, estimate_table
from citeaudit.report.wording import Value, counted, label, listed, model_label, more_or_less

TITLE = "Displayed cues"


@dataclass(frozen=True)
class Comparison:
    """One level of a cue against the cue's base."""

    title: str
    topic: str  # the title, told apart from the same one in another arm
    arm: str
    is_main: bool  # rather than a finer split of another cue
    rows: list[Row]


def comparisons(audit: SelectionAudit) -> Iterator[Comparison]:
    for arm, levels in audit.arms.items():
        is_even = levels[0].is_even
        for cue, (base, *others) in grouped(levels, "cue").items():
            is_split = is_even and cue != levels[0].cue and not base.is_rotated
            for level in (other.level for other in others):
                if rows := audit.estimates("within_reference", arm=arm, cue=cue, term=level):
                    title = f"{label(level)} against {_in_sentence(base.level)}"
                    topic = title if is_even else f"{title} ({label(arm).lower()})"
                    yield Comparison(title, topic, arm, not is_split, rows)


def findings(audit: SelectionAudit) -> Iterator[Finding]:
    def claim(row: Row) -> str:
        return f"the same reference was chosen {more_or_less(row.estimate)}"

    compared = list(comparisons(audit))
    main = [each for each in compared if each.is_main]
    for each in sorted(main, key=lambda c: all(row.verdict != "different" for row in c.rows)):
        rows = _telling(audit, each.rows)
        for together in [[row] for row in rows] if _has_baseline(audit) else [rows]:
            yield from contrast(each.topic, together, claim)
    yield from _finer_splits([each for each in compared if not each.is_main])


def blocks(audit: SelectionAudit) -> Iterator[Block | None]:
    if _has_baseline(audit) and any(comparisons(audit)):
        yield Text(
            f"No cue can move a local ranker ({listed(audit.rankers)}), so these figures leave "
            "them out. In the tables they pull “All models” towards no effect.",
            "warning",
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
            {each.title: _telling(audit, each.rows) for each in compared},
            "Percentage points",
            BAND_NOTE,
        )
        yield figure or Text(f"There is no estimate: {rows[0].not_estimable_reason}.")
        yield from _tables(audit, arm)


def _has_baseline(audit: SelectionAudit) -> bool:
    return 0 < len(audit.rankers) < len(audit.audited)


def _telling(audit: SelectionAudit, rows: list[Row]) -> list[Row]:
    """A ranker never sees a cue, so an average that holds one is pulled towards no effect."""
    blind = (*audit.rankers, POOLED) if _has_baseline(audit) else ()
    return [row for row in rows if row.model_name not in blind]


def _finer_splits(compared: list[Comparison]) -> Iterator[Finding]:
    tested = [(c.title, row) for c in compared for row in c.rows if row.verdict]
    own = [pair for pair in tested if pair[1].model_name != POOLED]
    if differing := [pair for pair in own if pair[1].verdict in DIFFERENCES]:
        title, row = max(differing, key=lambda pair: abs(pair[1].estimate))
        sentence = (
            f"With {model_label(row.model_name)}, the same reference was chosen "
            f"{more_or_less(row.estimate)} ({Value.of(row).interval})."
        )
        caveat = (
            f"Of {counted(len(own), 'finer comparison')} by model, {len(differing)} found a "
            "difference. This is the largest, so it is likely to be overstated."
        )
        yield Finding(title, sentence, row, (caveat,))


def _tables(audit: SelectionAudit, arm: str) -> Iterator[Block]:
    def column(analysis: str, **wanted: str) -> list[Row]:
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
    }
    note = (
        "A ratio of 1 is selection in proportion to the offer. The normalised difference is "
        "positive where the base level is favoured. Prestige is per standard deviation. The odds "
        "ratio compares different references, so chance alone can move it, even for a model that "
        "never sees the cue; “Same reference” compares each with itself."
    )
    stub = {**BY_TERM, **BY_MODEL}
    yield estimate_table(
        audit, f"{arm}_estimates", "every measure of the effect", stub, effects, note
    )
    checks = {
        "Randomisation test, p": _p_values(column("randomisation")),
        "Models' ratios differ, p": _p_values(column("model_differences")),
        "Gap at worst, pp (90% interval)": column("invalid_bounds", specification="lower"),
        "Gap at best, pp (90% interval)": column("invalid_bounds", specification="upper"),
        "Detectable effect, pp": column("power", outcome="detectable_effect"),
        "Pools needed for equivalence": column("power", outcome="pools_for_equivalence"),
    }
    note = (
        "Worst and best suppose that every invalid answer went as far as it could against the "
        "level, or for it."
    )
    yield estimate_table(audit, f"{arm}_checks", "robustness and power", stub, checks, note)


def _p_values(rows: list[Row]) -> list[Row]:
    plain = {"unit": "probability", "ci_low": None, "ci_high": None}
    return [changed(row, estimate=row.p_value, **plain) for row in rows]


def _in_sentence(level: str) -> str:
    words = label(level)
    is_name = words.istitle() and " " in words
    return words if is_name else words[0].lower() + words[1:]
