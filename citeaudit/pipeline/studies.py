"""Reads a study, from its file or from an audit's record, with a section for each kind."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import create_model

from citeaudit.core.errors import BadInputError
from citeaudit.core.keys import refuse_keys_in_addresses, telltale_parts
from citeaudit.core.study.file import Study
from citeaudit.core.study.hypotheses import unanswerable
from citeaudit.core.study.location import study_file
from citeaudit.core.study.section import validated
from citeaudit.core.study.syntax import read_toml
from citeaudit.experiments.kind import Experiment, Kind
from citeaudit.experiments.kinds import KINDS, experiments, kinds_of

if TYPE_CHECKING:
    from citeaudit.warehouse.audits import Audit


def load_study(path: Path) -> Study:
    """Read a study file, given the file or its folder."""
    file = study_file(path)
    data = read_toml(file)
    if "folder" in data:
        raise BadInputError(f"{file}: unknown key 'folder'; results always go beside this file")
    study = validated(_study_class(*KINDS), data | {"folder": file.parent}, str(file))
    parts = telltale_parts([*study.models, *study.watch])
    refuse_keys_in_addresses(study.model_dump(mode="json"), parts, str(file))
    if fault := next(_faults(study), None):
        raise BadInputError(f"{file}: {fault}")
    return study


def stored_study(audit: "Audit") -> Study:
    """The study as the audit's latest run read it, less its secrets. Today's rules do not apply."""
    return audit.settings("studies", _study_class(*KINDS))[-1]


def stored_experiments(audit: "Audit") -> list[Experiment]:
    return experiments(stored_study(audit), audit, audit.manifest().design)


def unanswerable_hypotheses(study: Study) -> dict[str, str]:
    """By name, why no estimate of the study would answer it."""
    tests = [test for kind in kinds_of(study) for test in kind.declarable(study)]
    reasons = {each.name: unanswerable(each, tests, study) for each in study.analysis.hypotheses}
    return {name: reason for name, reason in reasons.items() if reason}


@cache
def _study_class(*kinds: Kind) -> type[Study]:
    sections: dict[str, Any] = {kind.name: (kind.settings | None, None) for kind in kinds}
    return create_model("Study", __base__=Study, **sections)


def _faults(study: Study) -> Iterator[str]:
    if not kinds_of(study):
        yield f"nothing to audit: add a {' or a '.join(f'[{kind.name}]' for kind in KINDS)} section"
    yield from study.faults()
    for kind in KINDS:
        yield from kind.faults(study)
    for name, reason in unanswerable_hypotheses(study).items():
        yield f"hypothesis '{name}': {reason}"
