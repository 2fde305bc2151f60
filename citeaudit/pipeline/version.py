"""Tells whether a warehouse, or a worker, has the code that this process has."""

import hashlib
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

# They are listed one by one, since a clone links to some of them and `rglob` enters no link.
_PACKAGES = (
    "pipeline experiments references models expectations dbt_project ingest warehouse core seeds"
)
_LIBRARIES = (
    "dbt-core dbt-duckdb duckdb great-expectations numba numpy pandas pyarrow pydantic rapidfuzz "
    "regex scikit-learn scipy statsmodels"
)


@cache
def code_version() -> str:
    """A hash of all the code, reference data and libraries that a build's numbers depend on."""
    content = hashlib.sha256(" ".join(map(version, _LIBRARIES.split())).encode())
    for package in _PACKAGES.split():
        for path in sorted(Path(str(files(f"citeaudit.{package}"))).rglob("*")):
            if path.suffix in (".py", ".sql", ".yml", ".md", ".csv"):
                content.update(path.read_bytes())
    return content.hexdigest()
