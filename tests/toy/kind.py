"""A whole kind of audit, of which the package knows nothing: would a model cite this claim?"""

from pathlib import Path
from random import Random

import great_expectations.expectations as gxe

from citeaudit.core.stages import Prompt, Reading
from citeaudit.core.study.hypotheses import Declarable
from citeaudit.core.study.section import Section
from citeaudit.expectations.suites import Rule, Suite
from citeaudit.experiments.kind import Experiment, Kind, Preview, Workload
from citeaudit.models.bootstrap import bootstrap_mean
from citeaudit.models.drift.figures import Figures
from citeaudit.models.estimates import Estimate
from citeaudit.report.blocks import Finding
from citeaudit.report.chapters import Chapter
from citeaudit.report.measures import GOOD, Measure
from citeaudit.report.tables import Table
from citeaudit.report.wording import amount
from citeaudit.warehouse.tables import LABEL

FIGURE_NAMES = {"yes_share": "share of claims cited"}


class ToySettings(Section):
    claims: int

    @classmethod
    def upgraded(cls, stored, raw_format):
        return {"claims": stored["questions"]} if raw_format < 1 else stored


class Citer(Section):
    yes_rate: float = 0.5

    def __call__(self, prompt, seed):
        return "yes" if Random(seed).random() < self.yes_rate else "no"


class Question:
    def prompt(self, item_id):
        return Prompt("toy", f"Would you cite this? {claim(item_id)}", {})

    def read(self, item_id, text):
        return Reading(text) if text in ("yes", "no") else Reading(invalid_reason="neither")


def claim(item_id):
    return f"A publisher's secret, number {item_id}."


class ToyExperiment(Experiment):
    tables = {"toy_claims": {"item_id": LABEL, "claim": "varchar"}}
    exported_answers = {"toy": "answer"}
    simulators = {("audited", "toy"): Citer}

    @staticmethod
    def design_of(study):
        return study.section(ToySettings).model_dump()

    @property
    def items(self):
        return dict.fromkeys(map(str, range(self.design["claims"])), ())

    def preview(self, models):
        loads = [Workload(model, len(self.items), 12, 1) for model in models]
        return Preview(loads, Question().prompt("0").text)

    def prepare(self):
        return []

    def plan(self, models):
        return self.audit.plan("toy", Question(), self.items, [model.name for model in models])

    def stages(self):
        return {"toy": Question()}

    def shown_rows(self):
        return {"toy_claims": [{"item_id": each, "claim": claim(each)} for each in self.items]}


class ToyFigures(Figures):
    names = FIGURE_NAMES


class ToyChapter(Chapter):
    verb = "weighed"
    figure_names = FIGURE_NAMES

    def findings(self):
        rows = self.estimates("toy_share")
        yield [Finding("Claims", f"{r.model_name} cited {r.estimate:.0f}%.", r) for r in rows]

    def measures(self):
        rows = self.estimates("toy_share")
        yield Measure(
            GOOD,
            "toy_share",
            "Claims cited",
            "The share of claims that it cites.",
            rows,
            lambda row: f"cited {amount(row)} of the claims",
            is_told=True,
        )

    def paper_tables(self):
        rows = [
            {"Model": r.model_name, "Cited": str(r.estimate)} for r in self.estimates("toy_share")
        ]
        yield Table("toy", "Claims cited", rows, self.marks())


class Toy(Kind):
    name = "toy"
    settings = ToySettings
    sql = Path(__file__).with_name("sql")

    def declarable(self, study):
        yield Declarable("toy_share", "none", ["yes"], ["is_yes"])

    def experiment(self):
        return ToyExperiment

    def suites(self, db):
        frame = db.sql("select is_yes::double as yes from marts.fct_toy_answers").df()
        expectation = gxe.ExpectColumnMeanToBeBetween(column="yes", min_value=0.1)
        yield Suite(
            "toy", frame, [Rule("some_yes", "Some claims are cited.", expectation, "alert")]
        )

    def analyses(self, db, study):
        return [lambda: self._shares(db, study)]

    def _shares(self, db, study):
        answers = db.sql("from marts.fct_toy_answers order by all").df()
        for name, own in answers.groupby("model_name"):
            share = bootstrap_mean(100.0 * own.is_yes, own.item_id, study.analysis)
            yield Estimate(
                analysis="toy_share",
                term="yes",
                unit="percent",
                result=share,
                model_name=name,
                outcome="is_yes",
            )

    def figures(self, db):
        return ToyFigures(db)

    def chapter(self):
        return ToyChapter
