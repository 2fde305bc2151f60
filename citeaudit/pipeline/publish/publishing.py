"""Rebuilds the audits whose inputs or code changed, and publishes them together."""

import shutil
import threading
from collections.abc import Callable, Generator
from contextlib import closing, suppress

from citeaudit.core.alerts import Alert
from citeaudit.core.cores import on_every_core
from citeaudit.core.errors import BadInputError, CiteauditError, in_words
from citeaudit.core.records import digest
from citeaudit.core.study.location import Outputs
from citeaudit.core.waiting import step
from citeaudit.pipeline.outcome import Outcome, write_outcome
from citeaudit.pipeline.publish.additions import add_own_models
from citeaudit.pipeline.publish.alert_marts import add_alert_marts
from citeaudit.pipeline.publish.building import FITTING, Build
from citeaudit.pipeline.state import with_open_jobs
from citeaudit.pipeline.version import code_version
from citeaudit.pipeline.workers.cluster import Cluster
from citeaudit.warehouse.audits import all_audits
from citeaudit.warehouse.losses import published_attempts, refuse_lost_audits
from citeaudit.warehouse.publishing import Draft
from citeaudit.warehouse.raw import RawStore

_FEW = 5
_FITS_IN_MEMORY_BYTES = 200 << 20  # of an audit's raw files, if several are to be built at once
_one_at_a_time = threading.Lock()  # dbt keeps its state in globals, and a worker may have threads


class Publication:
    """If the `required` audit (by default the latest) fails its checks, nothing is published."""

    def __init__(
        self, outputs: Outputs, required: str | None = None, *, reuse: bool = True
    ) -> None:
        refuse_lost_audits(outputs)
        self._audits = {audit.audit_id: audit for audit in all_audits(RawStore(outputs.raw))}
        if not self._audits:
            raise BadInputError(f"{outputs.raw} holds no audit yet. `citeaudit run` starts one.")
        self._outputs, self._required = outputs, required or list(self._audits)[-1]
        self._draft = Draft(outputs, code_version(), reuse=reuse)
        self.rebuilt: list[str] = []
        self.left_out: list[Alert] = []  # other audits, or the study's own models, that fail

    def build(
        self, cluster: Cluster | None = None, run: Callable[[Build], None] = Build.run
    ) -> None:
        """Oldest first, since each audit is compared with those before it."""
        stale = list(filter(self._is_stale, self._audits))
        builds = [Build(self._outputs, name) for name in stale]
        with closing(_fitted_elsewhere(builds, cluster)) as fitted:
            for name in self._audits:
                with step(f"Audit {name}: building"):
                    is_fitted = name in stale and next(fitted, False)
                    if self._is_stale(name):  # also if one before it has been built again
                        earlier = tuple(self._earlier(name))
                        self._add(Build(self._outputs, name, earlier, is_fitted), run)

    def _add(self, build: Build, run: Callable[[Build], None]) -> None:
        name = build.audit_id
        try:
            run(build)
            self._draft.replace_audit(name, self._fingerprint(name), build.path)
            self.rebuilt.append(name)
        except Exception as error:
            if name != self._required:
                self.left_out.append(_left_out(name, error))
            elif isinstance(error, CiteauditError):
                raise CiteauditError(f"Audit {name} was not published. {error}") from error
            else:
                raise
        finally:
            shutil.rmtree(build.path.parent, ignore_errors=True)

    @step("Publishing")
    def publish(self) -> None:
        add_alert_marts(self._draft, self._outputs)
        self.left_out += add_own_models(self._draft, self._outputs, self._required)
        # An audit that no longer builds may have its last copy in the warehouse that is replaced.
        dropped = published_attempts(self._outputs).keys() - self._draft.fingerprints.keys()
        self._draft.publish(keep_last=bool(dropped))

    @step("Writing the report")
    def report(self) -> Outcome:
        built = {name: self._audits[name] for name in self._audits if not self._is_stale(name)}
        waiting = [name for name, audit in built.items() if audit.last_event().event == "collected"]
        self.left_out += map(
            _jobs_left, with_open_jobs(RawStore(self._outputs.raw), [self._required])
        )
        others = {*self.rebuilt, *waiting}
        outcome = write_outcome(self._outputs, self._required, others, self.left_out)
        for name in waiting:
            built[name].note_published()
        return outcome

    def _earlier(self, name: str) -> dict[str, str]:
        before = list(self._audits)[: list(self._audits).index(name)]
        return {each: built for each, built in self._draft.fingerprints.items() if each in before}

    def _is_stale(self, name: str) -> bool:
        return self._draft.fingerprints.get(name) != self._fingerprint(name)

    def _fingerprint(self, name: str) -> str:
        audit = self._audits[name]
        try:
            ending = audit.last_event().model_dump(include={"is_complete", "stops"})
        except CiteauditError:  # its build will say what is damaged
            ending = None
        return digest(audit.fingerprint("runs"), ending, self._earlier(name))


def _fitted_elsewhere(builds: list[Build], cluster: Cluster | None) -> Generator[bool, None, None]:
    """Whether another process has fitted each. This one has the libraries, so it keeps a few."""
    sizes = (sum(build.audit.sizes().values()) for build in builds)
    if cluster and len(builds) > 1:
        yield from cluster.spread(fit, builds)
    elif len(builds) > _FEW and max(sizes) < _FITS_IN_MEMORY_BYTES:
        yield from on_every_core(fit, builds, is_large=True)


def fit(build: Build) -> bool:
    """If it fails, the run tries that audit itself, and so learns why."""
    with _one_at_a_time, suppress(Exception):
        for each in FITTING:
            each(build)
        return True
    return False


def _left_out(audit_id: str, error: Exception) -> Alert:
    return Alert(
        audit_id=audit_id,
        kind="not_rebuilt",
        message=f"The earlier audit {audit_id} could not be rebuilt. {in_words(error)}",
        advice="Its raw files are untouched. Mend the cause, then run `citeaudit rebuild`.",
    )


def _jobs_left(audit_id: str) -> Alert:
    return Alert(
        audit_id=audit_id,
        kind="jobs_left",
        message=f"Audit {audit_id} has batch jobs that are paid for and not yet collected.",
        advice="Every run tries to collect them. Providers keep results for about four weeks.",
    )
