"""Suites of expectations over queries of the marts, and running them."""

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
from great_expectations.expectations import Expectation, ExpectColumnValuesToBeInSet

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


def always(
    name: str, description: str, column: str, value: object, severity: Severity = "blocking"
) -> Rule:
    """The rule that every row has this value."""
    expectation = ExpectColumnValuesToBeInSet(column=column, value_set=[value])
    return Rule(name, description, expectation, severity)


@dataclass(frozen=True)
class Suite:
    name: str
    frame: pd.DataFrame
    rules: list[Rule]
    model_name: str = "all"
    stage: str = "all"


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


def run_suites(suites: Iterable[Suite], data_docs: Path | None = None) -> list[Check]:
    """A suite with no rows to look at gives no checks, rather than passes that mean nothing.

    Given a folder, also writes Great Expectations' Data Docs there.
    """
    context = gx.get_context(
        mode="ephemeral",
        project_config=DataContextConfig(
            store_backend_defaults=InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
            progress_bars=ProgressBarsConfig(globally=False),
            analytics_enabled=False,
        ),
    )
    asset = context.data_sources.add_pandas("marts").add_dataframe_asset("query")
    whole = asset.add_batch_definition_whole_dataframe("whole")
    checks = []
    for suite in suites:
        if suite.frame.empty:
            continue
        expectations = [
            rule.expectation.copy(
                update={"meta": {"rule": rule.name}, "description": rule.description}
            )
            for rule in suite.rules
        ]
        name = "-".join([suite.name, suite.model_name, suite.stage, suite.rules[0].name])
        stored = context.suites.add(gx.ExpectationSuite(name, expectations=expectations))
        definition = gx.ValidationDefinition(name=name, data=whole, suite=stored)
        validation = context.validation_definitions.add(definition).run(
            batch_parameters={"dataframe": suite.frame}
        )
        results = {each.expectation_config.meta["rule"]: each for each in validation.results}
        checks += [_check(suite, rule, results[rule.name]) for rule in suite.rules]
    if data_docs:
        backend = {"class_name": "TupleFilesystemStoreBackend", "base_directory": str(data_docs)}
        context.add_data_docs_site(
            "checks", {"class_name": "SiteBuilder", "store_backend": backend}
        )
        context.build_data_docs()
    return checks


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
    )
