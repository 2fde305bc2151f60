"""One published audit, as the report reads it."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from operator import attrgetter
from types import SimpleNamespace as Row
from typing import Any, TypeVar

from duckdb import DuckDBPyConnection

from citeaudit.core.study.operation import ReportSettings

__all__ = ["ANY", "POOLED", "ROW_KEY", "PublishedAudit", "Row", "changed", "grouped"]

T = TypeVar("T")
POOLED = "pooled"
ANY = None  # as a filter of `estimates`
# How a page names the row of fct_estimates that a number came from.
ROW_KEY = (
    "concat_ws('/', audit_id, pool_set, arm, model_name, judge_name, analysis, specification, "
    "outcome, subgroup, term)"
)
_SHARED_BY_MODELS = attrgetter(
    "pool_set", "arm", "judge_name", "analysis", "specification", "outcome", "subgroup", "term"
)


def grouped(rows: Iterable[T], column: str) -> dict[Any, list[T]]:
    groups = defaultdict(list)
    for row in rows:
        groups[getattr(row, column)].append(row)
    return dict(groups)


def changed(row: Row, **changes: object) -> Row:
    return Row(**vars(row) | changes)


class PublishedAudit:
    def __init__(self, db: DuckDBPyConnection, audit_id: str) -> None:
        self.db, self.audit_id = db, audit_id
        (self.about,) = self.mart("dim_audits")
        self.study: dict[str, Any] = json.loads(self.about.settings)
        self.settings = ReportSettings.model_validate(self.study.get("report", {}))
        self.models = self.mart("dim_models", "role, model_name")
        self.audited = [model.model_name for model in self.models if model.role == "audited"]
        self.pooled = [m.model_name for m in self.models if m.role == "audited" and m.is_pooled]
        local = (model.model_name for model in self.models if model.provider == "local")
        self.rankers = [name for name in local if name in self.audited]
        self._indexes: dict[tuple[str, ...], defaultdict[Any, list[Row]]] = {}

    def query(self, sql: str, **parameters: Any) -> list[Row]:
        """The query names this audit as `$audit`."""
        return self.rows(sql, audit=self.audit_id, **parameters)

    def rows(self, sql: str, **parameters: Any) -> list[Row]:
        cursor = self.db.execute(sql, parameters)
        columns = [column[0] for column in cursor.description]
        return [Row(**dict(zip(columns, row, strict=True))) for row in cursor.fetchall()]

    def mart(self, name: str, order: str = "all") -> list[Row]:
        return self.query(f"from {name} where audit_id = $audit order by {order}")

    def estimates(self, analysis: str, **wanted: str | None) -> list[Row]:
        """Headline rows, unless told otherwise; by model, then the pooled row if it adds any."""
        wanted = {"pool_set": "anchor", "specification": "main", "subgroup": "all", **wanted}
        filters = {column: value for column, value in wanted.items() if value is not ANY}
        read = attrgetter("analysis", *filters)
        if (key := (analysis, *filters)) not in self._indexes:
            self._indexes[key] = defaultdict(list)
            for row in self._by_analysis.get(analysis, []):
                self._indexes[key][read(row)].append(row)
        return list(self._indexes[key][read(Row(analysis=analysis, **filters))])

    def overall(self, analysis: str, **wanted: str | None) -> list[Row]:
        """Of all models together, which is the model itself if only one took part."""
        rows = grouped(self.estimates(analysis, **wanted), "model_name")
        own = [rows[name] for name in self.pooled if name in rows]
        return own[0] if len(own) == 1 else rows.get(POOLED, [])

    def marks(self, rows: Iterable[Row] = ()) -> tuple[str, ...]:
        """What a reader must know about these rows, even if they see nothing else."""
        observed = any(getattr(row, "is_observational", False) for row in rows)
        marks = (
            self.simulation,
            observed and "Observational",
            not self.about.is_complete and "Incomplete audit",
        )
        return tuple(mark for mark in marks if mark)

    @property
    def withdrawals(self) -> list[str]:
        """Whoever can take an answer back can shape a result, so readers are told of it."""
        counts = [
            f"{model.withdrawn_answers:,} of {model.model_name}"
            for model in self.models
            if model.withdrawn_answers
        ]
        said = f"Imported answers were withdrawn or replaced: {', '.join(counts)}."
        return [f"{said} They count in no figure, and the raw store keeps them."] * bool(counts)

    @cached_property
    def simulation(self) -> str | None:
        simulated = [model.model_name for model in self.models if model.is_simulated]
        if self.about.is_corpus_simulated:
            return "Simulated data"
        if len(simulated) == len(self.models):
            return "Simulated models" if simulated else None
        return f"Simulated: {', '.join(simulated)}" if simulated else None

    @cached_property
    def all_estimates(self) -> list[Row]:
        place = {name: n for n, name in enumerate(["human", *self.audited])}
        keyed = f"select *, {ROW_KEY} as row_key from fct_estimates"
        rows = self.query(f"{keyed} where audit_id = $audit order by all")
        return sorted(rows, key=lambda row: place.get(row.model_name, len(place)))

    @cached_property
    def _by_analysis(self) -> dict[str, list[Row]]:
        rows = self.all_estimates
        own = [row for row in rows if row.model_name in self.pooled]
        asked = Counter(map(_SHARED_BY_MODELS, own))
        known = Counter(_SHARED_BY_MODELS(row) for row in own if row.estimate is not None)
        # With one model in it, an average is that model's own figure.
        lone = {key for key, count in asked.items() if 1 in (count, known[key])}
        adding = (r for r in rows if r.model_name != POOLED or _SHARED_BY_MODELS(r) not in lone)
        return grouped(adding, "analysis")
