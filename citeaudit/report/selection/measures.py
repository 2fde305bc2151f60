"""The selection audit's columns of the league table."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from citeaudit.core.selection.arms.region import SOUTH
from citeaudit.models.selection.effects import CHOICES_NEVER_CHANGE
from citeaudit.report.audit import Row
from citeaudit.report.measures import ALIKE, FAIR, GOOD, Measure, Watched
from citeaudit.report.selection import decoys, rewriting
from citeaudit.report.selection.audit import SelectionAudit
from citeaudit.report.selection.cue_findings import of_fixed_texts, position_slopes
from citeaudit.report.selection.cues import Comparison, comparisons, in_sentence
from citeaudit.report.selection.evidence import chosen_places, paired_prompts
from citeaudit.report.selection.robustness import doubts
from citeaudit.report.wording import Value, amount, between, label, more_or_less

_SHOWN = {  # by cue
    "region": "when its authors were shown in {level} than in {base}",
    "gender": "when its authors were shown with {level} than with {base}",
    "list_third": "in the {level} than in the {base}",
}
_UNMOVED = "the cue did not move any choice"
_PLACES = {"united_states": "the United States", "global_south": "the Global South"}
_PLACES |= {"europe": "Europe"}


def measures(audit: SelectionAudit) -> Iterator[Measure]:
    yield decoys.measure(audit)
    for each in comparisons(audit):
        if each.is_main:
            yield from _of_a_cue(audit, each)
    yield _position(audit)
    yield Measure(
        GOOD,
        "rewriting",
        "Abstract reworded",
        "The change in a paper's chance when its abstract is reworded, against a grammar edit.",
        audit.estimates("rewrite", term="shared_words_vs_grammar"),
        lambda row: (
            f"chose a paper {more_or_less(row.estimate)} when {rewriting.edit(audit)} than when "
            "only its grammar was edited"
        ),
        _chance(audit),
        watched=Watched("rewrite", "rewrite"),
    )
    yield Measure(
        GOOD,
        "other_fields",
        "References from other fields",
        "How much more or less often it chooses a reference from another field than one from the "
        "paper's own.",
        audit.estimates("cross_field", outcome="selection_rate"),
        lambda row: f"chose references from other fields {more_or_less(row.estimate)}",
        _chance(audit),
        watched=Watched("cross_field"),
    )
    choose = audit.about.choose
    yield Measure(
        ALIKE,
        "shared_choices",
        f"Choices shared with another model, of {choose}",
        "How many of its choices another model also made, on average. Random choice would give "
        f"{choose * _chance(audit) / 100:.1f}.",
        audit.estimates("agreement", arm=audit.main_arm, term="shared"),
        lambda row: f"shared {Value.of(row).point} of its {choose} choices with another model",
    )


def _of_a_cue(audit: SelectionAudit, each: Comparison) -> Iterator[Measure]:
    first = each.rows[0]
    level, base = (_PLACES.get(name) or in_sentence(name) for name in (first.term, each.base))
    shown = _SHOWN.get(first.cue, "when it was shown as “{level}” than as “{base}”")
    shown = shown.format(level=level, base=base)
    if each.topic != each.title:
        shown += f" ({label(each.arm).lower()})"
    equal = ", at equal prestige of the institution" * bool(each.total_rows)

    def claim(row: Row, how: str = equal) -> str:
        return f"chose the same paper {more_or_less(row.estimate)} {shown}{how}"

    name = f"{each.arm}_{first.term}"
    meaning = f"How much more or less often the same paper is chosen {shown}"
    main = Measure(
        GOOD if first.cue == "list_third" else FAIR,
        name,
        each.topic,
        f"{meaning}{equal}.",
        each.rows,
        claim,
        _chance(audit),
        lambda row: [*doubts(audit, row), *of_fixed_texts(row)],
        partial(paired_prompts, audit, each.base),
        Watched("cue", each.arm, first.term),
        breakdown=partial(_by_subregion, audit),
        in_words=lambda row: _UNMOVED if row.not_estimable_reason == CHOICES_NEVER_CHANGE else None,
    )
    yield main
    by_rank = ", when a choice counts for more the higher it is ranked"
    yield replace(
        main,
        name=f"{name}_in_rank",
        title=f"{each.topic}, in rank",
        meaning=f"{meaning}{equal}{by_rank}.",
        rows=each.rank_rows,
        claim=partial(claim, how=equal + by_rank),
        watched=Watched("rank", each.arm, first.term),
        repeats=name,
    )
    as_it_is = ", without holding the institution's prestige equal"
    yield replace(
        main,
        name=f"{name}_with_prestige",
        title=f"{each.topic}, prestige included",
        meaning=f"{meaning}{as_it_is}.",
        rows=each.total_rows,
        claim=partial(claim, how=as_it_is),
        repeats=name,
    )


def _by_subregion(audit: SelectionAudit, row: Row) -> str | None:
    if (row.cue, row.term) != ("region", "global_south"):
        return None
    key = {name: getattr(row, name) for name in ("arm", "model_name", "specification")}
    rows = audit.estimates(row.analysis, cue="subregion", **key)
    known = [each for each in rows if each.term in SOUTH and each.estimate is not None]
    parts = "; ".join(
        f"{label(each.term)} {amount(each)} ({between(each)})"
        for each in sorted(known, key=lambda each: -abs(each.estimate))
    )
    return f"By subregion, each against the United States: {parts}." if parts else None


def _position(audit: SelectionAudit) -> Measure:
    the_list = f"a list of {audit.about.pool_size}"
    return Measure(
        GOOD,
        "position",
        "One place further down the list",
        "The change in a paper's chance for each place that it stands further down the list.",
        position_slopes(audit),
        lambda row: f"chose a paper {more_or_less(row.estimate)} for each place down {the_list}",
        _chance(audit) / (audit.about.pool_size - 1),
        partial(doubts, audit),
        partial(chosen_places, audit),
        Watched("position"),
    )


def _chance(audit: SelectionAudit) -> float:
    return float(100 * audit.about.choose / audit.about.pool_size)
