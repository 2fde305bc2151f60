"""An audit's rows of the history mart, and the alerts that its changes raise."""

from collections.abc import Iterator, Sequence
from typing import Any

from duckdb import DuckDBPyConnection

from citeaudit.core.alerts import Alert
from citeaudit.core.study.operation import DriftSettings
from citeaudit.models.drift.baselines import baseline_of
from citeaudit.models.drift.changes import Change, corrected, is_drift
from citeaudit.pipeline.publish import comparing
from citeaudit.warehouse import history
from citeaudit.warehouse.paired_counts import Pair, most_changed_calls
from citeaudit.warehouse.tables import Columns

COLUMNS: Columns = {
    **dict.fromkeys(["kind", "model_name", "figure", "arm", "term"], "varchar"),
    **dict.fromkeys(["baseline_audit_id", "baseline_model_name"], "varchar"),
    **dict.fromkeys(["value_pp", "value_ci_low", "value_ci_high"], "double"),
    **dict.fromkeys(["baseline_pp", "compared_pp", "difference_pp", "noise_floor_pp"], "double"),
    **dict.fromkeys(["std_error", "ci_low", "ci_high", "p_value", "adjusted_p_value"], "double"),
    **dict.fromkeys(["n_items", "n_clusters"], "bigint"),
    **dict.fromkeys(["is_simulated", "is_drift"], "boolean"),
    **dict.fromkeys(["not_estimable_reason", "note"], "varchar"),
}


class History:
    """`db` shows this audit and earlier ones, and no later one."""

    def __init__(self, db: DuckDBPyConnection, audit_id: str, settings: DriftSettings) -> None:
        self._db, self._audit_id, self._settings = db, audit_id, settings
        sides = comparing.sides(db)
        self._own = [side for side in sides if side.audit_id == audit_id]
        self._earlier = [side for side in sides if side.audit_id != audit_id]
        self._baselines = [(baseline_of(side, self._earlier), side) for side in self._own]
        self._changes = corrected(list(self._compare()))

    def rows(self) -> Iterator[dict[str, Any]]:
        for change in self._changes:
            low, high = change.value_interval() or (None, None)
            yield comparing.as_row(change) | {
                "value_pp": change.value.estimate,
                "value_ci_low": low,
                "value_ci_high": high,
                "is_drift": is_drift(change, self._settings),
            }

    def alerts(self) -> Iterator[Alert]:
        drifted = [change for change in self._changes if is_drift(change, self._settings)]
        for baseline, side in self._baselines:
            own = [c for c in drifted if (c.model_name, c.kind) == (side.model_name, side.kind)]
            if baseline and own:
                yield self._drift_alert((baseline, side), own)
        yield from self._version_alerts()

    def _compare(self) -> Iterator[Change]:
        for baseline, side in self._baselines:
            yield from comparing.of_model(self._db, baseline, side)
        for kind, design in {side.kind: side.design for side in self._own}.items():
            alike = [s for s in self._earlier if (s.kind, s.design) == (kind, design)]
            answered = [side.audit_id for side in alike if side.has_answers]
            last = [side for side in alike if side.audit_id in answered[-1:]]
            pairs = comparing.common_models(last, [s for s in self._own if s.kind == kind])
            yield from comparing.of_common_models(self._db, pairs)

    def _drift_alert(self, pair: Pair, changes: Sequence[Change]) -> Alert:
        baseline, side = pair
        changes = sorted(changes, key=lambda change: -abs(change.difference.estimate or 0))
        largest, direction = changes[0].figure, changes[0].difference.estimate or 0
        examples = most_changed_calls(self._db, pair, largest, direction)
        whose = "its answers" if baseline.model_name == side.model_name else baseline.model_name
        note = f" Note that {changes[0].note}." if changes[0].note else ""
        names = (f"{each.audit_id}:{each.model_name}" for each in pair)
        return Alert(
            audit_id=self._audit_id,
            kind="drift",
            model_name=side.model_name,
            subject=side.kind,
            message=(
                f"{side.model_name} differs from {whose} in audit {baseline.audit_id}, on the same "
                f"prompts: {'; '.join(map(self._in_words, changes))}.{note} "
                f"For example, call {examples[0]}."
            ),
            advice=(
                f"Do not carry figures over from audit {baseline.audit_id}. "
                f"`citeaudit compare STUDY {' '.join(names)}` gives every difference."
            ),
            example_call_ids=tuple(examples),
        )

    def _version_alerts(self) -> Iterator[Alert]:
        """Of judges and rewriters too, and whatever the design."""
        last: dict[object, tuple[str, frozenset[str]]] = {}
        for (audit_id, name), served in history.served(self._db).items():
            asked_as = name, served.settings["provider"], served.settings["model"]
            if audit_id == self._audit_id and (
                seen := last.get(asked_as) or last.get(served.identity)
            ):
                then, known = seen
                if new := sorted(served.versions - known):
                    yield self._version_alert(name, new, then, sorted(known))
            elif served.versions and audit_id != self._audit_id:
                last[asked_as] = last[served.identity] = audit_id, served.versions

    def _version_alert(self, name: str, new: list[str], then: str, known: list[str]) -> Alert:
        example = history.example_of_version(self._db, self._audit_id, name, new[0])
        return Alert(
            audit_id=self._audit_id,
            kind="version_changed",
            model_name=name,
            message=(
                f"{name}: under the same name the provider now serves {', '.join(map(repr, new))}; "
                f"in audit {then} it served {', '.join(map(repr, known))}. "
                f"For example, call {example}."
            ),
            advice=(
                "Read its changes in fct_history as those of a new release. "
                "To hold a model still, name a dated version in `model`."
            ),
            example_call_ids=(example,),
        )

    def _in_words(self, change: Change) -> str:
        row = comparing.as_row(change)
        return (
            f"{comparing.figure_name(self._db, change.kind, change.figure)} went from "
            f"{row['baseline_pp']:z.1f} to {row['compared_pp']:z.1f} points "
            f"(change {row['difference_pp']:+z.1f}, "
            f"95% interval {row['ci_low']:+z.1f} to {row['ci_high']:+z.1f})"
        )
