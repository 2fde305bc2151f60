"""Tells whether a study could be restored from a copy of its folder. It only reads."""

import os
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from citeaudit.core.errors import CiteauditError, ExitCode, in_words
from citeaudit.core.study.location import STUDY_FILE, Outputs
from citeaudit.core.study.values import paths_in
from citeaudit.pipeline.state import State, state_of
from citeaudit.pipeline.studies import load_study
from citeaudit.warehouse.audits import all_audits
from citeaudit.warehouse.bundles import derived_tables
from citeaudit.warehouse.checksums import LOG, files_in, inventories, sha256_of
from citeaudit.warehouse.losses import refuse_damage, refuse_lost_audits
from citeaudit.warehouse.raw import RawStore


class Verification:
    """`copy` is a study file or its folder. With no `original`, the copy's checksums stand in."""

    def __init__(self, copy: Path, original: Path | None = None) -> None:
        self._file = copy / STUDY_FILE if copy.is_dir() else copy
        self._outputs, self._original = Outputs(self._file.parent), original
        self._store = RawStore(self._outputs.raw)
        self.faults: list[str] = []  # what a restored study would lack
        self.unsettled: list[str] = []  # signs that a run wrote during the copying, or after it
        self.notes: list[str] = []
        self.checked: set[str] = set()  # the files whose bytes were compared
        for check in (self._inputs, self._against_original, self._raw_files, self._audits):
            with self._noting_faults():
                check()

    @property
    def exit_code(self) -> ExitCode:
        if self.faults:
            return ExitCode.FAILED
        return ExitCode.STOPPED_EARLY if self.unsettled else ExitCode.DONE

    def _inputs(self) -> None:
        for name in paths_in(load_study(self._file)):
            path = self._outputs.folder / name
            if not _is_inside(name):
                self.notes.append(f"{name} lies outside the study's folder. Back it up too.")
            elif not (path.is_file() or any(files_in(self._outputs.folder, name))):
                self.faults.append(f"{name}, which the study names, is missing.")

    def _against_original(self) -> None:
        if self._original is None:
            return
        study = load_study(self._original)
        located = (model for model in study.models if study.located(model) != model)
        local_models = (m.function_source if m.is_function else m.model for m in located)
        inputs = filter(_is_inside, [*paths_in(study), *local_models])
        parts = (self._original.name, *inputs, study.outputs.own_models.name, "raw")
        later, is_older = 0, _newest_record(self._outputs) < _newest_record(study.outputs)
        for name in (name for part in parts for name in files_in(study.folder, part)):
            ours, theirs = self._outputs.folder / name, study.folder / name
            size = ours.stat().st_size if ours.is_file() else 0
            is_short = size < theirs.stat().st_size
            if size and sha256_of(ours, size) != sha256_of(theirs, size):
                self.faults.append(f"{name} differs from the original's.")
            elif is_short and name.startswith("raw/") and (is_older or size):
                later += 1  # unless the copy's own records miss it, which is a fault below
            elif is_short:
                self.faults.append(
                    f"{name} is {'shorter than the original' if size else 'missing'}."
                )
            else:
                self.checked.add(name)
        if later:
            self.unsettled.append(f"The original's raw/ has more, in {later:,} of its files.")

    def _raw_files(self) -> None:
        taken, sizes = inventories(self._store), self._store.sizes(LOG)
        if not taken and self._original is None:
            self.faults.append(
                f"raw/{LOG}/ is missing, so altered bytes would go unseen. Verify the copy "
                "--against the original, or copy that again after its next run."
            )
        for each in (each for inventory in taken for each in inventory.added):
            name, size = f"raw/{each.name}", sizes.get(each.name)
            if size is None:
                self.faults.append(f"{name} is missing.")
            elif size < each.size:
                self.faults.append(f"{name} has {size:,} of its {each.size:,} bytes.")
            elif sha256_of(self._store.path / each.name, each.size) != each.sha256:
                self.faults.append(f"{name} does not match its checksum.")
            elif size == each.size:
                self.checked.add(name)
        for name in taken[-1].own_models if taken else ():
            if not (self._outputs.folder / name).is_file():
                self.faults.append(f"{name} is missing.")
        summed = {each.name for inventory in taken for each in inventory.added}
        self._unsummed(sorted(sizes.keys() - summed), is_expected=not taken)

    def _unsummed(self, names: list[str], *, is_expected: bool) -> None:
        """All that can be asked of a file with no checksum is that it reads to its end."""
        for name in names:
            frozen = name.removesuffix(".jsonl.gz")
            with self._noting_faults():
                rows = self._store.rows_in(name)
                deque(rows if frozen == name else self._store.frozen_lines(frozen), maxlen=0)
        if is_expected:
            return
        if any(name.startswith("audits/") for name in names):
            self.unsettled.append("A run was at work, or had been killed, when the copy was made.")
        if names and self._original is None:
            self.notes.append(f"Files with no checksum yet were only read: {len(names):,}.")

    def _audits(self) -> None:
        with self._noting_faults():
            refuse_lost_audits(self._outputs)
        if not (audits := all_audits(self._store)):
            self.faults.append("raw/ holds no audit.")
        for audit in audits:
            if derived_tables(audit).exists():
                self.faults.append(f"Audit {audit.audit_id} came in a bundle, without its answers.")
            if not any(f"audits/{audit.audit_id}/" in fault for fault in self.faults):
                with self._noting_faults():
                    refuse_damage(audit)
                if state_of(audit, is_quick=True) in (State.COLLECTING, State.UNPUBLISHED):
                    self.notes.append(f"Audit {audit.audit_id} is unfinished, and will resume.")

    @contextmanager
    def _noting_faults(self) -> Iterator[None]:
        try:
            yield
        except (CiteauditError, OSError) as error:
            self.faults.append(in_words(error))


def _newest_record(outputs: Outputs) -> str:
    """A segment's name begins with the time of its making."""
    return max((path.name for path in outputs.raw.rglob("*.jsonl")), default="")


def _is_inside(name: str) -> bool:
    return not Path(name).is_absolute() and Path(os.path.normpath(name)).parts[:1] != ("..",)
