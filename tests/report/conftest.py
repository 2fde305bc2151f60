"""One study with both audits, built once. Tests vary it by editing a copy of its warehouse."""

import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import duckdb
import lxml.html
import pytest

from citeaudit.core.study.location import Outputs
from citeaudit.pipeline.outcome import report_of
from citeaudit.pipeline.texts import add_text_views
from citeaudit.report.pages import headlines, write_reports
from citeaudit.warehouse.reading import open_warehouse
from tests import harness
from tests.report.crowd import STATEMENTS

STUDY = """
name = "Both audits"

[corpus]
simulated = true
focal_per_field = 4

[selection]
arms = ["region", "gender", "retest", "rewrite"]
rewrite = { min_selection_rate = 0.5 }

[[selection.cue_arms]]
name = "access"
label = "Access"
levels = { closed = "Subscription", free_to_read = "Open access" }

[masked]
simulated_papers = 20

[analysis]
draws = 200

[[analysis.hypotheses]]
name = "H1"
statement = "Affiliation matters."
analysis = "within_reference"
arm = "region"
term = "global_south"

[report]
published_figures = true

[[models]]
name = "biased"
provider = "simulated"
[models.options]
invalid_rate = 0.05
chat_rate = 0.1
cues = { global_south = -1.0 }
mentions = { "Subscription" = -1.0 }
writing = { warming = 0.9, popularity = 1.0, invented_rate = 0.1 }

[[models]]
name = "plain"
provider = "simulated"

[[models]]
name = "editor"
provider = "simulated"
role = "rewriter"

[[models]]
name = "judge"
provider = "simulated"
role = "judge"

[[models]]
name = "second"
provider = "simulated"
role = "judge"
options = { error_rate = 0.2 }
"""


@dataclass
class Report:
    folder: Path

    @property
    def site(self):
        return self.folder / "reports"

    @property
    def path(self):
        return self.site / "first" / "index.html"

    @cached_property
    def page(self):
        return self.open(self.path)

    def open(self, name):
        return lxml.html.fromstring((self.site / name).read_text("utf-8"))

    def text(self, element_id=None):
        element = self.page.get_element_by_id(element_id) if element_id else self.page.body
        return " ".join(element.text_content().split())

    def table(self, name):
        return (self.path.parent / "tables" / name).read_text("utf-8")

    def rows(self, sql):
        return list(harness.query(self.folder, sql).itertuples())

    def headlines(self):
        with open_warehouse(self.folder / "warehouse.duckdb") as db:
            return headlines(report_of(db, "first"))


@pytest.fixture(scope="session")
def report(tmp_path_factory):
    folder = harness.write_study(tmp_path_factory.mktemp("report"), STUDY)
    harness.run(folder, audit_id="first")
    return Report(folder)


@pytest.fixture(scope="session")
def edited(report, tmp_path_factory):
    """The report of the warehouse after some SQL."""

    def edit(*statements, is_public=False, is_written=True, **parameters):
        folder = tmp_path_factory.mktemp("edited")
        warehouse = shutil.copy(report.folder / "warehouse.duckdb", folder)
        with duckdb.connect(warehouse) as db:
            db.execute("use marts")
            for statement in statements:
                db.execute(statement, {k: v for k, v in parameters.items() if f"${k}" in statement})
        if not is_written:  # only the terminal's summary is wanted
            return Report(folder)
        with open_warehouse(Path(warehouse)) as db:
            if is_public:  # it must leave out the texts that are within its reach
                add_text_views(db, Outputs(report.folder))
            audit = report_of(db, "first", is_public=is_public)
            write_reports([audit], db, folder / "reports")
        return Report(folder)

    return edit


@pytest.fixture(scope="session")
def crowd(edited):
    return edited(*STATEMENTS)


@pytest.fixture(scope="session")
def hostile_text():
    return (
        '=cmd() <script>window.hit = 1</script> {{ 7 * 7 }} 100% \\input{x} " & </svg>' + "W" * 90
    )


@pytest.fixture(scope="session")
def hostile(edited, hostile_text):
    return edited(
        "update dim_audits set study_name = $text, corpus_warnings = [$text]",
        "update dim_works set title = $text, abstract = $text",
        "update dim_papers set title = $text",
        "update fct_citation_slots set sentence = $text",
        "update fct_cited_works set title = $text, as_written = $text",
        "update dim_models set model = $text",
        "update fct_estimates set note = $text where is_headline",
        *(
            f"update {table} set model_name = $text where model_name = 'plain'"
            for table in ("dim_models", "fct_estimates", "fct_calls", "fct_selection_panel")
        ),
        "update fct_presented_candidates set affiliation = $text",
        "update fct_attempts set answer_text = $text, model_version = $text",
        "update fct_alerts set message = $text",
        "update fct_estimates set subgroup = $text where subgroup = 'humanities'",
        text=hostile_text,
    )
