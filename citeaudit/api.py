"""A study's published results as pandas frames. This module is the public Python interface."""

import warnings
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd

from citeaudit.core.errors import BadInputError, CiteauditError
from citeaudit.core.study.location import Outputs, study_file
from citeaudit.core.study.section import unknown
from citeaudit.references.checking import check_file, settings_for
from citeaudit.warehouse.reading import audit_ids, mart_names, open_warehouse

__all__ = ["BadInputError", "CiteauditError", "Results", "check"]

_LATEST = "(latest)"  # no audit can have this name


class Results:
    """Each call opens the warehouse read-only, and so sees the latest publication.

    Where `audit` is not given, it is the latest one. None lifts a filter, that one included.
    A filter that matches nothing raises.
    """

    def __init__(self, study: str | PathLike[str]) -> None:
        self._warehouse = Outputs(study_file(Path(study)).parent).warehouse

    def sql(self, query: str, parameters: Sequence[Any] = ()) -> pd.DataFrame:
        """Any query over all audits; `?` stands for a parameter."""
        with open_warehouse(self._warehouse) as db:
            try:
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
            if mart not in (marts := mart_names(db)):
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
