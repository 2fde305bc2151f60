"""Refuses a hypothesis that no estimate of the study could answer, before any call is paid for."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from citeaudit.core.study.analysis import Hypothesis
from citeaudit.core.study.file import Study
from citeaudit.core.study.section import unknown


@dataclass(frozen=True)
class Declarable:
    """Tests that an analysis will report on one arm of a study."""

    analysis: str
    arm: str
    terms: Collection[str]
    outcomes: Collection[str]
    specifications: Collection[str] = ("main",)
    is_per_model: bool = True
    bases: Mapping[str, str] = field(default_factory=dict)  # each with a level set against it


def unanswerable(hypothesis: Hypothesis, tests: Sequence[Declarable], study: Study) -> str | None:
    """Why none of these tests answers the hypothesis, if none does."""
    offered = {
        "analysis": lambda test: [test.analysis],
        "arm": lambda test: [test.arm],
        "specification": lambda test: test.specifications,
        "outcome": lambda test: test.outcomes,
        "subgroup": lambda test: ["all"],
        "judge": lambda test: [model.name for model in study.with_role("judge")],
        "term": lambda test: test.terms,
    }
    for key, of in offered.items():
        value = getattr(hypothesis, key)
        if not (fitting := [test for test in tests if value is None or value in of(test)]):
            for test in tests:
                if key == "term" and value in test.bases:
                    return f"'{value}' is the base; name a level such as '{test.bases[value]}'"
            return _absent(key, value, (each for test in tests for each in of(test)))
        tests = fitting
    models = ["pooled", *(m.name for m in study.with_role("audited") if tests[0].is_per_model)]
    return next((_absent("model", m, models) for m in hypothesis.models if m not in models), None)


def _absent(key: str, value: str, offered: Iterable[str]) -> str:
    valid = set(offered)
    if not valid:
        return f"the study has no {key} '{value}'"
    return f"no estimate of this study would answer it: {unknown(key, value, valid)}"
