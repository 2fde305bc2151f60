"""Tells a reviewer whether an unpacked bundle gave the estimates that came with it."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from citeaudit.core.alerts import Alert
from citeaudit.core.errors import BadInputError
from citeaudit.core.study.location import Outputs
from citeaudit.models.estimates import KEY
from citeaudit.pipeline.outcome import Outcome
from citeaudit.warehouse.bundles import CHECKSUMS
from citeaudit.warehouse.exporting import write_mart
from citeaudit.warehouse.reading import open_warehouse

_KEY = ["audit_id", *KEY]
_NUMBERS = ["estimate", "std_error", "ci_low", "ci_high", "p_value", "q_value"]
_TOLERANCE = 1e-6  # the last digits differ between kinds of processor


def with_replication(outcome: Outcome, outputs: Outputs, scratch: Path) -> Outcome:
    sent = outputs.folder / "fct_estimates.csv"
    if not (sent.exists() and (outputs.folder / CHECKSUMS).exists()):
        return outcome
    with open_warehouse(outputs.warehouse) as db:
        theirs, ours = _read(sent), _read(write_mart(db, "fct_estimates", scratch, "csv"))
    # A later release may add estimates, which is no failure to replicate.
    is_close = np.isclose(ours.reindex(theirs.index), theirs, _TOLERANCE, 1e-12, equal_nan=True)
    differing = int((~(is_close.all(axis=1) & theirs.index.isin(ours.index))).sum())
    if not differing:
        line = f"Replicated: raw/ has its checksums, and all {len(theirs):,} estimates are equal."
        return replace(outcome, findings=[*outcome.findings, line])
    alert = Alert(
        audit_id=outcome.audit_id,
        kind="not_replicated",
        message=f"{differing:,} of the {len(theirs):,} estimates in {sent.name} differ here.",
        advice="Use the citeaudit version that the bundle's README names.",
    )
    return replace(outcome, alerts=[*outcome.alerts, alert])


def _read(path: Path) -> pd.DataFrame:
    types = dict.fromkeys(_KEY, str) | dict.fromkeys(_NUMBERS, float)
    try:
        rows = pd.read_csv(
            path, usecols=list(types), dtype=types, keep_default_na=False, na_values=""
        )
    except ValueError as error:
        raise BadInputError(f"{path} is altered. Unpack the bundle again.") from error
    return rows.set_index(_KEY)[_NUMBERS]
