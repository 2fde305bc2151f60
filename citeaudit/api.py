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


class Results:
    """Each call opens the warehouse read-only, and so sees the latest publication.

    Where `audit` is not given, it is the latest one. A filter that matches nothing raises.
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

    def table(self, mart: str, *, audit: str | None = None, **equal_to: str | None) -> pd.DataFrame:
        """One audit's rows of a mart, where the named columns have these values."""
        with open_warehouse(self._warehouse) as db:
            if mart not in (marts := mart_names(db)):
                raise BadInputError(unknown("mart", mart, marts))
            rows = db.table(mart).filter(_equals("audit_id", audit_ids(db, audit)[-1]))
            for column, value in equal_to.items():
                if column not in rows.columns:
                    raise BadInputError(unknown("column", column, rows.columns))
                if value is not None:
                    present = [str(each) for (each,) in rows.select(column).distinct().fetchall()]
                    if value not in present:
                        raise BadInputError(unknown(column, value, present))
                    rows = rows.filter(_equals(column, value))
            return rows.order("all").df()

    def estimates(
        self,
        analysis: str | None = None,
        *,
        audit: str | None = None,
        arm: str | None = None,
        model: str | None = None,
        specification: str | None = "main",
        subgroup: str | None = "all",
    ) -> pd.DataFrame:
        """The headline rows of `fct_estimates` on the anchor pools. Pass None to lift a filter."""
        return self.table(
            "fct_estimates",
            audit=audit,
            pool_set="anchor",
            analysis=analysis,
            arm=arm,
            model_name=model,
            specification=specification,
            subgroup=subgroup,
        )

    def panel(
        self, arm: str, *, audit: str | None = None, model: str | None = None
    ) -> pd.DataFrame:
        """One arm of `fct_selection_panel` on the anchor pools, ready for a regression."""
        return self.table(
            "fct_selection_panel", audit=audit, pool_set="anchor", arm=arm, model_name=model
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
