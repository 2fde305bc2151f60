"""An audit's labelled passages. They may be given, or mended, after the audit has run."""

from citeaudit.core.errors import BadInputError
from citeaudit.core.masked.labels import read_labels
from citeaudit.core.masked.records import Choice, LabelledPassage, Passage
from citeaudit.core.records import digest
from citeaudit.core.study.file import Study
from citeaudit.core.study.masked import MaskedSettings
from citeaudit.warehouse.audits import Audit
from citeaudit.warehouse.raw import RawFolder


def chosen(folder: RawFolder) -> str | None:
    choices = list(folder.records("choices", Choice))
    return choices[-1].name if choices else None


def choose(folder: RawFolder, name: str | None) -> None:
    if name != chosen(folder):
        folder.append("choices", Choice(name=name))


class AuditLabels:
    def __init__(self, study: Study, audit: Audit) -> None:
        self._study, self._settings, self._audit = study, study.section(MaskedSettings), audit
        self._folder = audit.folder("labels")

    def freeze(self) -> list[str]:
        self._freeze_training_files()
        if not self._settings.labels:
            choose(self._folder, None)
            return []
        labels = read_labels(self._study.folder / self._settings.labels)
        name = digest([each.model_dump() for each in labels.passages])
        self._folder.freeze(name, labels.passages)
        choose(self._folder, name)
        left_out = "".join(f"; {n:,} left out {why}" for why, n in labels.left_out.items())
        return [f"{len(labels.passages):,} labelled sentences to check the judges on{left_out}."]

    def current(self) -> list[LabelledPassage]:
        name = chosen(self._folder)
        return self._folder.frozen(name, LabelledPassage) if name else []

    def passages(self) -> dict[str, Passage]:
        """Those of every version of the file, since calls were planned from each."""
        return {
            each.passage.passage_id: each.passage
            for name in self._folder.frozen_names()
            for each in self._folder.frozen(name, LabelledPassage)
        }

    def _freeze_training_files(self) -> None:
        """A local judge is its training file, so that may not change within an audit."""
        for judge in self._study.with_role("judge"):
            if judge.provider != "local":
                continue
            name = f"training/{digest(judge.name, judge.model)}"
            labelled = read_labels(self._study.folder / judge.model).passages
            self._folder.freeze(name, labelled)
            if _taught(self._folder.frozen(name, LabelledPassage)) != _taught(labelled):
                raise BadInputError(
                    f"{judge.model} has changed since judge '{judge.name}' learnt from it in audit "
                    f"{self._audit.audit_id}. Undo that, give the judge a new name, or start a new "
                    "audit with --audit NEW_NAME."
                )


def _taught(labelled: list[LabelledPassage]) -> set[tuple[Passage, str]]:
    return {(each.passage, each.label) for each in labelled}
