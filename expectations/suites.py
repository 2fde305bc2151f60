"""Suites of expectations over queries of the marts, and the Checkpoint that runs them."""

import shutil
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import great_expectations as gx
import pandas as pd
from great_expectations.data_context.types.base import (
    DataContextConfig,
    InMemoryStoreBackendDefaults,
    ProgressBarsConfig,
)
from great_expectations.expectations import Expectation

from citeaudit.core.errors import CiteauditError
from citeaudit.warehouse.tables import Columns

Severity = Literal["blocking", "alert", "warning"]

COLUMNS: Columns = {
    "check_name": "varchar",
    "model_name": "varchar",
    "stage": "varchar",
    "suite": "varchar",
    "severity": "varchar",
    "passed": "boolean",
    "observed": "double",
    "description": "varchar",
}


@dataclass(frozen=True)
class Rule:
    name: str
    description: str
    expectation: Expectation
    severity: Severity = "blocking"
    advice: str = "See fct_quality_checks."  # what its alert tells the user to do


@dataclass(frozen=True)
class Suite:
    name: str
    frame: pd.DataFrame
    rules: list[Rule]
    model_name: str = "all"
    stage: str = "all"

    @property
    def title(self) -> str:
        return "-".join([self.name, self.model_name, self.stage, self.rules[0].name])


@dataclass(frozen=True)
class Check:
    check_name: str
    model_name: str
    stage: str
    suite: str
    severity: Severity
    passed: bool
    observed: float
    description: str
    advice: str


def run_suites(suites: Iterable[Suite], data_docs: Path) -> list[Check]:
    """Check one audit. If a blocking check fails, write Data Docs to that folder and raise."""
    context, checks = _run_checkpoint(suites)
    if failed := [each for each in checks if each.severity == "blocking" and not each.passed]:
        broken = (f"{c.check_name} (observed {c.observed:g}): {c.description}" for c in failed)
        index = _write_site(context, data_docs)
        raise CiteauditError(f"A blocking check failed. {' '.join(broken)} See {index}")
    return checks


def write_data_docs(suites: Iterable[Suite], folder: Path) -> Path:
    """Write Data Docs whatever the checks find, and return their first page."""
    return _write_site(_run_checkpoint(suites)[0], folder)


def _run_checkpoint(suites: Iterable[Suite]) -> tuple[Any, list[Check]]:
    """A suite with no rows to look at gives no checks, rather than passes that mean nothing."""
    context = gx.get_context(
        mode="ephemeral",
        project_config=DataContextConfig(
            store_backend_defaults=InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
            progress_bars=ProgressBarsConfig(globally=False),
            analytics_enabled=False,
        ),
    )
    source = context.data_sources.add_pandas("marts")
    suites = [suite for suite in suites if not suite.frame.empty]
    if not suites:
        return context, []
    # A Checkpoint hands one data frame to all its suites, so each reads a file of its own.
    with tempfile.TemporaryDirectory(prefix="citeaudit-") as folder:
        definitions = []
        for number, suite in enumerate(suites):
            name = suite.title
            suite.frame.to_parquet(file := Path(folder, f"{number}.parquet"))
            batch = source.add_parquet_asset(name, file).add_batch_definition_whole_dataframe(name)
            stored = context.suites.add(
                gx.ExpectationSuite(name, list(map(_labelled, suite.rules)))
            )
            definition = gx.ValidationDefinition(name=name, data=batch, suite=stored)
            definitions.append(context.validation_definitions.add(definition))
        run = gx.Checkpoint(name="audit", validation_definitions=definitions)
        validations = context.checkpoints.add(run).run().run_results.values()
    outcomes = {
        (validation.suite_name, each.expectation_config.meta["rule"]): each
        for validation in validations
        for each in validation.results
    }
    return context, [
        _check(suite, rule, outcomes[suite.title, rule.name])
        for suite in suites
        for rule in suite.rules
    ]


def _labelled(rule: Rule) -> Expectation:
    labels = {"meta": {"rule": rule.name}, "description": rule.description}
    return rule.expectation.copy(update=labels)


def _write_site(context: Any, folder: Path) -> Path:
    # Written elsewhere first: Great Expectations would read a `$` in the path as a variable.
    with tempfile.TemporaryDirectory(prefix="citeaudit-") as scratch:
        site = f"{scratch}/site"
        backend = {"class_name": "TupleFilesystemStoreBackend", "base_directory": site}
        settings = {"class_name": "SiteBuilder", "store_backend": backend}
        context.add_data_docs_site("checks", settings)
        context.build_data_docs()
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(site, folder, copy_function=shutil.copyfile)
    return folder / "index.html"


def _check(suite: Suite, rule: Rule, outcome: Any) -> Check:
    observed = outcome.result.get("observed_value", outcome.result.get("unexpected_count"))
    if observed is None:  # a check that crashed is reported as a failure, which it is not
        raise CiteauditError(f"The check {rule.name} could not run: {outcome.exception_info}")
    return Check(
        check_name=rule.name,
        model_name=suite.model_name,
        stage=suite.stage,
        suite=suite.name,
        severity=rule.severity,
        passed=bool(outcome.success),
        observed=float(observed),
        description=rule.description,
        advice=rule.advice,
    )
