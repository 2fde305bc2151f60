"""Runs one dbt command in this process, whatever dbt settings the user has."""

import os
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml
from dbt.adapters.duckdb.connections import DuckDBConnectionManager
from dbt.cli.main import dbtRunner

from citeaudit.core.environment import environment
from citeaudit.dbt_project import PROJECT, DbtError


def invoke(
    command: Sequence[str],
    project: Path,
    database: Path,
    scratch: Path,
    variables: Mapping[str, Any],
    manifest: Any = None,
    *,
    visible: Collection[str] = (),
) -> Any:
    """Of the environment's DBT_* variables, dbt sees only those that are `visible`."""
    arguments = [
        *command,
        *("--project-dir", str(project), "--profiles-dir", str(PROJECT)),
        *("--profile", "citeaudit", "--target", "build"),
        *("--vars", yaml.safe_dump({"database": {"path": str(database)}, **variables})),
        *("--target-path", str(scratch / "target"), "--log-path", str(scratch)),
        *("--log-level", "none", "--log-level-file", "none"),
        "--write-json" if command[0] == "docs" else "--no-write-json",
        *("--no-send-anonymous-usage-stats", "--no-partial-parse"),
    ]
    # dbt reads its settings from the environment, and has no option to ignore them.
    with environment({n: None for n in os.environ if n[:4] == "DBT_" and n not in visible}):
        outcome = dbtRunner(manifest).invoke(arguments)
    # dbt would keep the file, and its last rows in a log beside it, for as long as we live.
    DuckDBConnectionManager.close_all_connections()
    if isinstance(outcome.exception, KeyboardInterrupt):
        raise outcome.exception
    if not outcome.success:
        results: Any = outcome.result
        faults = [fault_of(each) for each in results or [] if each.status in ("error", "fail")]
        raise DbtError(command[0], str(outcome.exception or " ".join(faults)), results)
    return outcome.result


def fault_of(result: Any) -> str:
    if result.status == "fail" and result.node.resource_type == "test":
        return f"{result.node.name}: {result.failures} rows break this test."
    return f"{result.node.name}: {result.message}"
