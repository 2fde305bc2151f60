"""Writes the reference pages that come from the code: python -m docs.generate"""

import ast
import inspect
import json
import tempfile
from itertools import pairwise
from pathlib import Path
from typing import get_args

import duckdb
import typer
from typer.main import get_command

from citeaudit.cli.commands import app
from citeaudit.core.providers.presets import PRESETS
from citeaudit.core.study import (
    analysis,
    corpus,
    masked,
    metadata,
    models,
    operation,
    search,
    selection,
    watch,
)
from citeaudit.core.study.file import Study
from citeaudit.core.study.section import Section
from citeaudit.core.study.variants import REMEDIES
from citeaudit.dbt_project import DATABASE_FILE
from citeaudit.dbt_project.dictionary import data_dictionary
from citeaudit.dbt_project.runner import Dbt
from citeaudit.experiments.kinds import sql_folders
from citeaudit.experiments.masked.simulated import Judge, Writer
from citeaudit.experiments.search.simulated import Searcher
from citeaudit.experiments.selection.simulated_chooser import Chooser
from citeaudit.experiments.selection.simulated_rewriter import Rewriter

ROOT = Path(__file__).parents[1]
SIMULATED = "methods/calibration.md#simulated-models"

# Each with its heading, and the page that explains it.
SECTIONS = {
    Study: ("Top level", "reference/studies.md"),
    models.ModelSettings: ("`[[models]]`", "reference/models.md"),
    models.Price: ("`price` of a model", "reference/models.md#money"),
    watch.WatchSettings: ("`[[watch]]`", "how-to/run-every-month.md#take-in-new-releases"),
    corpus.CorpusSettings: ("`[corpus]`", "methods/corpus.md"),
    selection.SelectionSettings: ("`[selection]`", "methods/selection.md"),
    selection.CueArm: ("`[[selection.cue_arms]]`", "methods/selection.md#arms"),
    selection.RewriteSettings: ("`[selection.rewrite]`", "methods/selection.md#rewriting"),
    selection.ExtrasSettings: ("`[selection.extras]`", "methods/selection.md#extras"),
    masked.MaskedSettings: ("`[masked]`", "methods/masked.md"),
    masked.Condition: ("`[[masked.conditions]]`", "methods/masked.md"),
    metadata.GraphSettings: ("`[masked.graph]`", "methods/masked.md#distance-between-authors"),
    search.SearchSettings: ("`[search]`", "methods/search.md"),
    metadata.ResolverSettings: (
        "`[masked.resolver]` or `[search.resolver]`",
        "methods/references.md",
    ),
    analysis.AnalysisSettings: ("`[analysis]`", "methods/statistics.md"),
    analysis.Hypothesis: ("`[[analysis.hypotheses]]`", "methods/statistics.md#declared-hypotheses"),
    operation.DriftSettings: ("`[drift]`", "methods/drift.md"),
    operation.ScheduleSettings: ("`[schedule]`", "how-to/run-every-month.md"),
    operation.AlertSettings: ("`[alerts]`", "reference/alerts.md"),
    operation.ReportSettings: ("`[report]`", "reference/report.md"),
    Chooser: ("`options` of a simulated model", SIMULATED),
    Writer: ("`options.writing` of a simulated model", SIMULATED),
    Searcher: ("`options.searching` of a simulated model", SIMULATED),
    Judge: ("`options` of a simulated judge", SIMULATED),
    Rewriter: ("`options` of a simulated rewriter", SIMULATED),
}
RECIPES = "regressions rates lists observational intents cited_works search remedies"
TYPES = {"string": "text", "integer": "whole number", "boolean": "true or false", "object": "table"}
BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}


def page(title, source, *parts):
    note = f"`python -m docs.generate` writes this page from {source}."
    return "\n\n".join([f"# {title}", note, *filter(None, parts)]) + "\n"


def table(header, rows):
    escaped = [[cell.replace("|", "\\|") for cell in row] for row in rows]
    lines = [header, ["---"] * len(header), *escaped]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines) if rows else ""


def commands():
    parts = [
        "`STUDY` is a study file or its folder. `--version` prints the version.",
        "See also the [exit codes](studies.md#exit-codes).",
    ]
    for name, command in get_command(app).commands.items():
        arguments = [each.metavar for each in command.params if each.param_type_name == "argument"]
        context = typer.Context(command)
        explained = [each for each in command.params if is_worth_a_row(each)]
        records = [each.get_help_record(context) for each in explained]
        parts += [
            f"## {name}",
            f"`{' '.join(['citeaudit', name, *arguments])}`",
            inspect.cleandoc(command.help),
            table(["Takes", "Meaning"], [[f"`{flag}`", text] for flag, text in records]),
        ]
    return page("Commands", "the commands' own `--help`", *parts)


def is_worth_a_row(parameter):
    return parameter.param_type_name == "option" or (parameter.help and parameter.name != "study")


def settings():
    parts = ["`[selection]`, `[masked]` and `[search]` each turn on their audit."]
    for section, (heading, explanation) in SECTIONS.items():
        parts += [f"## {heading}", f"See [{title_of(explanation)}](../{explanation})."]
        parts.append(table(["Setting", "Type", "Default", "Meaning"], list(settings_of(section))))
        if section is models.ModelSettings:
            parts += ["### Providers", providers(), "### Remedies", remedies()]
    return page("Settings of the study file", "the docstrings of the settings", *parts)


def title_of(link):
    text = (ROOT / "docs" / link.partition("#")[0]).read_text("utf-8")
    return text.splitlines()[0].removeprefix("# ")


def sections_in(annotation):
    if isinstance(annotation, type) and issubclass(annotation, Section):
        yield annotation
    for inner in get_args(annotation):
        yield from sections_in(inner)


def settings_of(section):
    schemas = section.model_json_schema()["properties"]
    # A watch's other settings are a model's, and are listed there.
    owners = [section] if section is watch.WatchSettings else section.__mro__
    for owner in (each for each in owners if issubclass(each, Section)):
        meanings = attribute_docstrings(owner)
        for name in inspect.get_annotations(owner):
            field = section.model_fields.get(name)
            if not field or name == "folder" or any(sections_in(field.annotation)):
                continue
            key = field.alias or name
            yield f"`{key}`", type_of(schemas[key]), default_of(field), meanings[name]


def attribute_docstrings(owner):
    """Read here and not by pydantic, which would parse the source at every start."""
    (definition,) = ast.parse(inspect.getsource(owner)).body
    return {
        field.target.id: " ".join(after.value.value.split())
        for field, after in pairwise(definition.body)
        if isinstance(field, ast.AnnAssign) and isinstance(after, ast.Expr)
    }


def type_of(schema):
    if "anyOf" in schema:
        return " or ".join(type_of(each) for each in schema["anyOf"] if each["type"] != "null")
    if "enum" in schema:
        return " or ".join(f"`{each}`" for each in schema["enum"])
    if schema["type"] == "array":
        return f"list of {type_of(schema['items'])}"
    bounds = [f"{sign} {round(schema[key], 3):,}" for key, sign in BOUNDS.items() if key in schema]
    return ", ".join([schema.get("format") or TYPES.get(schema["type"], "number"), *bounds])


def default_of(field):
    if field.is_required():
        return "required"
    value = field.get_default(call_default_factory=True)
    return "" if value in (None, "", (), {}) else f"`{json.dumps(value)}`"


def providers():
    header = ["`provider`", "Protocol", "Address", "Key variable", "`web_search`", "`batch`"]
    rows = [
        [
            f"`{name}`",
            preset.protocol,
            f"`{preset.base_url}`" if preset.base_url else "",
            " or ".join(f"`{each}`" for each in preset.key_variables),
            f"by {preset.search_protocol}" if preset.search_protocol else "",
            "yes" if preset.has_batches else "",
        ]
        for name, preset in PRESETS.items()
    ]
    return table(header, rows)


def remedies():
    rows = [[f"`{name}`", each.system, ", ".join(each.hide)] for name, each in REMEDIES.items()]
    return table(["`remedy` (one or a list)", "Adds to `system`", "Adds to `hide`"], rows)


def estimates():
    parts = [
        "It defines each `analysis` of [`fct_estimates`](marts.md#fct_estimates).\n"
        "[Statistics](../methods/statistics.md) explains their errors and verdicts.\n"
        "Tables 1 to 5 are those of the published selection study."
    ]
    for name in RECIPES.split():
        path = f"examples/recipes/{name}.py"
        module = ast.parse((ROOT / path).read_text("utf-8"))
        parts += [f"## {ast.get_docstring(module)}", f"Exact formulas: [{path}](../../{path})."]
        for function in module.body:
            for decorator in getattr(function, "decorator_list", []):
                if isinstance(decorator, ast.Call):
                    analyses = ", ".join(f"`{each.value}`" for each in decorator.args)
                    parts += [f"### {analyses}", ast.get_docstring(function)]
    return page("Estimates", "the docstrings of the recipes", *parts)


def marts():
    with tempfile.TemporaryDirectory() as folder:
        database = Path(folder, DATABASE_FILE)
        duckdb.connect(database).close()
        return data_dictionary(Dbt(database, Path(folder), sql_folders()).manifest)


# The dictionary needs dbt, so its test is that of `citeaudit docs`, which writes the same page.
PAGES = {"commands.md": commands, "settings.md": settings, "estimates.md": estimates}

if __name__ == "__main__":
    for name, write in (PAGES | {"marts.md": marts}).items():
        (ROOT / "docs/reference" / name).write_text(write(), "utf-8")
