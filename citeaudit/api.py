"""The public Python interface: plan and run a study, and read its results as pandas frames."""

import warnings
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd

from citeaudit.core.errors import BadInputError, CiteauditError, ExitCode
from citeaudit.core.study.location import Outputs, study_file
from citeaudit.core.study.section import unknown
from citeaudit.pipeline.texts import VIEWS, add_text_views, names_a_text_view
from citeaudit.references.checking import check_file, settings_for
from citeaudit.warehouse.reading import audit_ids, mart_names, open_warehouse

__all__ = ["BadInputError", "CiteauditError", "Plan", "Results", "Run", "check", "plan", "run"]

_LATEST = "(latest)"  # no audit can have this name


class Results:
    """Each call opens the warehouse read-only, and so sees the latest publication.

    Where `audit` is not given, it is the latest one. None lifts a filter, that one included.
    A filter that matches nothing raises.
    """

    def __init__(self, study: str | PathLike[str]) -> None:
        self._outputs = Outputs(study_file(Path(study)).parent)
        self._warehouse = self._outputs.warehouse

    def sql(self, query: str, parameters: Sequence[Any] = ()) -> pd.DataFrame:
        """Any query over all audits; `?` stands for a parameter."""
        with open_warehouse(self._warehouse) as db:
            try:
                if names_a_text_view(query):
                    add_text_views(db, self._outputs)
                return db.execute(query, list(parameters)).df()
            except duckdb.Error as error:
                raise BadInputError(str(error)) from None

    def audits(self) -> pd.DataFrame:
        return self.sql("from dim_audits order by created_at")

    def table(self, mart: str, *, audit: str | None = _LATEST, **equal_to: object) -> pd.DataFrame:
        """The rows of a mart where the named columns have these values."""
        if "audit_id" in equal_to and audit == _LATEST:
            audit = None
        with open_warehouse(self._warehouse) as db:
            if mart in VIEWS:
                add_text_views(db, self._outputs)
            elif mart not in (marts := mart_names(db)):
                raise BadInputError(unknown("mart", mart, marts))
            rows = db.table(mart)
            if audit is not None:
                chosen = audit_ids(db, None if audit == _LATEST else audit)[-1]
                rows = rows.filter(_equals("audit_id", chosen))
            for column, value in equal_to.items():
                if column not in rows.columns:
                    raise BadInputError(unknown("column", column, rows.columns))
                if value is not None:
                    present = [str(each) for (each,) in rows.select(column).distinct().fetchall()]
                    if str(value) not in present:
                        raise BadInputError(unknown(column, str(value), present))
                    rows = rows.filter(_equals(column, str(value)))
            return rows.order("all").df()

    def estimates(
        self,
        analysis: str | None = None,
        *,
        audit: str | None = _LATEST,
        arm: str | None = None,
        model: str | None = None,
        specification: str | None = "main",
        subgroup: str | None = "all",
        pool_set: str | None = "anchor",
    ) -> pd.DataFrame:
        """Rows of `fct_estimates`: by default, the main ones on the anchor pools."""
        return self.table(
            "fct_estimates",
            audit=audit,
            pool_set=pool_set,
            analysis=analysis,
            arm=arm,
            model_name=model,
            specification=specification,
            subgroup=subgroup,
        )

    def panel(
        self,
        arm: str,
        *,
        audit: str | None = _LATEST,
        model: str | None = None,
        pool_set: str | None = "anchor",
    ) -> pd.DataFrame:
        """One arm of `fct_selection_panel`, ready for a regression."""
        return self.table(
            "fct_selection_panel", audit=audit, pool_set=pool_set, arm=arm, model_name=model
        )

    def prompts(self, *, audit: str | None = _LATEST, **equal_to: object) -> pd.DataFrame:
        """Rows of `fct_calls`, each with its `system` prompt and whole `prompt`."""
        return self.table("prompt_texts", audit=audit, **equal_to)

    def answers(self, *, audit: str | None = _LATEST, **equal_to: object) -> pd.DataFrame:
        """Rows of `fct_attempts`, each with its whole `text` and the `body` that it came in."""
        return self.table("answer_texts", audit=audit, **equal_to)

    def compare(self, a: str, b: str, *, only: str | None = None) -> pd.DataFrame:
        """Paired differences, `b` less `a`. Each is an audit, or `audit:model`."""
        from citeaudit.cli.comparing import compare

        with open_warehouse(self._warehouse) as db:
            return pd.DataFrame(compare(db, a, b, only and only.lower()))


@dataclass(frozen=True)
class Plan:
    audit_id: str
    costs: pd.DataFrame  # a row for each kind of audit and model; costs are missing if unknown
    cap_usd: float | None
    precision: pd.DataFrame  # the effects that the design can detect
    notes: list[str]
    sample_prompts: dict[str, str] = field(repr=False)  # by kind


@dataclass(frozen=True)
class Run:
    audit_id: str
    exit_code: int  # as the command's: 0, 3 with alerts, or 4 if it stopped early
    is_complete: bool
    report: Path
    results: Results = field(repr=False)


def plan(
    study: str | PathLike[str], *, audit: str | None = None, models: Sequence[str] | None = None
) -> Plan:
    """What `citeaudit plan` shows. Calls no model."""
    from citeaudit.pipeline.collect.planning import costs_of, outlook_of
    from citeaudit.pipeline.studies import load_study

    loaded = load_study(Path(study))
    with ThreadPoolExecutor(1) as thread:  # a watch needs an event loop, and a notebook's is busy
        outlook = thread.submit(outlook_of, loaded, audit, _names(models)).result()
    previews = outlook.previews
    costs = [
        (kind, load.model.name, load.calls, round(load.calls * load.input_tokens), *cost)
        for kind, preview in previews.items()
        for load in preview.workloads
        for cost in [costs_of(load) or (None, None)]
    ]
    columns = ["kind", "model_name", "calls", "input_tokens", "cost_usd", "cost_at_the_caps_usd"]
    notes = [alert.in_words(loaded.folder) for alert in outlook.alerts] + outlook.cautions
    for preview in previews.values():
        notes += [*preview.notes, *(f"Assumed: {each}" for each in preview.assumptions)]
    return Plan(
        outlook.audit_id,
        pd.DataFrame(costs, columns=columns),
        outlook.cap.usd if outlook.cap else None,
        pd.DataFrame({"kind": kind} | row for kind, p in previews.items() for row in p.precision),
        notes,
        {kind: preview.sample_prompt for kind, preview in previews.items()},
    )


def run(
    study: str | PathLike[str],
    *,
    audit: str | None = None,
    models: Sequence[str] | None = None,
    budget_usd: float | None = None,
    workers: int = 1,
) -> Run:
    """`citeaudit run`, in a process of its own. If it stops early, it warns."""
    from citeaudit.cli.child import command
    from citeaudit.pipeline.state import current_audit
    from citeaudit.warehouse.raw import RawStore

    file = study_file(Path(study))
    outputs, names = Outputs(file.parent), _names(models)
    record = current_audit(RawStore(outputs.raw), audit)
    flags = {
        "audit": record.audit_id,
        "models": None if names is None else ",".join(names),
        "budget": budget_usd,
        "workers": workers,
    }
    code = command("run", str(file), *(f"--{k}={v}" for k, v in flags.items() if v is not None))
    if code == ExitCode.STOPPED_EARLY:
        warnings.warn(f"Audit {record.audit_id} stopped early, with calls open.", stacklevel=2)
    report = outputs.reports / record.audit_id / "index.html"
    return Run(record.audit_id, int(code), record.is_complete(), report, Results(file))


def _names(models: Sequence[str] | None) -> list[str] | None:
    if models is not None and not models:
        raise BadInputError("models is empty. Leave it out to ask them all.")
    return [models] if isinstance(models, str) else list(models or ()) or None


def _equals(column: str, value: str) -> duckdb.Expression:
    return duckdb.ColumnExpression(column) == duckdb.ConstantExpression(value)


def check(
    file: str | PathLike[str],
    works: str | PathLike[str] | None = None,
    *,
    base_url: str | None = None,
) -> pd.DataFrame:
    """A row for each reference in the file, as `citeaudit check` gives them.

    If a service is down, the references that needed it are `unchecked`, and a warning says why.
    """
    rows, stop = check_file(Path(file), settings_for(Path(works) if works else None, base_url))
    if stop:
        warnings.warn(stop, stacklevel=2)
    return pd.DataFrame(rows)
