"""Refuses a hypothesis that no estimate of the study could answer, before any call is paid for."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module

from citeaudit.core.masked.records import INTENTS
from citeaudit.core.selection.presentations import Cue
from citeaudit.core.study.analysis import Hypothesis
from citeaudit.core.study.models import ModelSettings
from citeaudit.core.study.section import unknown
from citeaudit.core.study.selection import SelectionSettings


@dataclass(frozen=True)
class Declarable:
    """The keys under which an analysis reports tests. None admits any value."""

    levels_of: str | None = None  # its terms are the levels of cues with this scope
    with_base: bool = False
    terms: tuple[str, ...] | None = ()  # beside any levels
    specifications: tuple[str, ...] | None = ("main",)
    outcomes: tuple[str, ...] | None = ("is_selected",)
    subgroups: tuple[str, ...] | None = ("all",)
    is_per_model: bool = True
    is_masked: bool = False  # its arms are the conditions of the masked-citation audit


DECLARABLE = {
    "srr": Declarable("candidate", with_base=True),
    "nsd": Declarable("candidate"),
    "selection_gap": Declarable("candidate"),
    "logit": Declarable("candidate", terms=("log_prestige", "position")),
    "within_reference": Declarable(
        "candidate", terms=("log_prestige",), specifications=("main", "total")
    ),
    "position_slope": Declarable(terms=("position",)),
    "randomisation": Declarable("candidate"),
    "model_differences": Declarable(
        "candidate", with_base=True, outcomes=("srr",), is_per_model=False
    ),
    "developer_agreement": Declarable(
        terms=("difference",), outcomes=("jaccard",), is_per_model=False
    ),
    "disagreement": Declarable(
        "candidate", specifications=("difference",), outcomes=("pairs_split",), is_per_model=False
    ),
    "prompt_effect": Declarable("prompt", outcomes=("similarity", "cross_field")),
    "rewrite": Declarable(
        terms=(
            "shared_words_vs_grammar",
            "shared_words_vs_other_words",
            "grammar_vs_other_words",
            "shared_words_vs_unedited",
            "grammar_vs_unedited",
            "other_words_vs_unedited",
        )
    ),
    "similarity_association": Declarable(terms=("similarity",)),
    "recorded_team": Declarable(
        terms=("any_chinese", "any_global_south", "all_non_anglophone"),
        specifications=("main", "similarity_adjusted"),
        outcomes=("selection_rate", "similarity"),
    ),
    "cross_field": Declarable(
        terms=("cross_field",),
        specifications=("main", "similarity_adjusted"),
        outcomes=("selection_rate", "never_selected", "similarity"),
    ),
    "intent_gap": Declarable(
        terms=INTENTS,
        specifications=("main", "corrected"),
        outcomes=("intent",),
        is_masked=True,
    ),
    "cited_gap": Declarable(
        terms=("any_intent", *INTENTS),
        specifications=("main", "human_intent", "before_cutoff", "matched_by_all"),
        outcomes=(
            "citations",
            "team_size",
            "age",
            "distance",
            "reachable",
            "in_network",
            "self_citation",
        ),
        is_masked=True,
    ),
}


def check_hypotheses(
    hypotheses: Sequence[Hypothesis],
    selection: SelectionSettings | None,
    models: Sequence[ModelSettings],
) -> None:
    """Raises ValueError, as the validators of the study file do."""
    for hypothesis in hypotheses:
        try:
            _check(hypothesis, _cues_by_arm(selection) if selection else {}, models)
        except ValueError as error:
            raise ValueError(f"hypothesis '{hypothesis.name}': {error}") from None


def _check(
    hypothesis: Hypothesis, arms: Mapping[str, Sequence[Cue]], models: Sequence[ModelSettings]
) -> None:
    _require("analysis", hypothesis.analysis, DECLARABLE)
    keys = DECLARABLE[hypothesis.analysis]
    _require("arm", hypothesis.arm, None if keys.is_masked else arms)
    _require("specification", hypothesis.specification, keys.specifications)
    _require("outcome", hypothesis.outcome, keys.outcomes)
    _require("subgroup", hypothesis.subgroup, keys.subgroups)
    _require("judge", hypothesis.judge, [m.name for m in models if m.role == "judge"])
    audited = [m.name for m in models if m.role == "audited" and keys.is_per_model]
    for name in hypothesis.models:
        _require("model", name, [*audited, "pooled"])
    if keys.terms is None:
        return

    cues = [cue for arm, own in arms.items() if hypothesis.arm in (None, arm) for cue in own]
    cues = [cue for cue in cues if cue.scope == keys.levels_of]
    terms = {*keys.terms, *(level for cue in cues for level in cue.levels[not keys.with_base :])}
    for cue in cues:
        if hypothesis.term == cue.levels[0] and hypothesis.term not in terms:
            raise ValueError(
                f"'{hypothesis.term}' is the base; name a level such as '{cue.levels[1]}'"
            )
    _require("term", hypothesis.term, terms)


def _require(kind: str, value: str | None, valid: Iterable[str] | None) -> None:
    if value is None or valid is None or value in valid:
        return
    raise ValueError(unknown(kind, value, valid) if valid else f"the study has no {kind} '{value}'")


def _cues_by_arm(selection: SelectionSettings) -> dict[str, Sequence[Cue]]:
    cues: dict[str, Sequence[Cue]] = dict.fromkeys(selection.arms, ())
    own = {arm.name: [Cue(name=arm.name, levels=tuple(arm.levels))] for arm in selection.cue_arms}
    for name in selection.planned_arms:
        cues[name] = own.get(name) or import_module(f"citeaudit.core.selection.arms.{name}").CUES
    return cues
