"""The smallest experiment that the engine can run, for its tests and benchmarks."""

from citeaudit.core.call_states import call_states
from citeaudit.core.spend import Spend
from citeaudit.core.stages import Prompt, Reading
from citeaudit.core.study.models import ModelSettings
from citeaudit.ingest.calls.engine import collect
from citeaudit.warehouse.audits import Audit
from citeaudit.warehouse.bill import Bill
from citeaudit.warehouse.raw import RawStore

SCHEMA = {
    "type": "object",
    "properties": {
        "ids": {"type": "array", "items": {"type": "string"}, "minItems": 2, "maxItems": 2}
    },
    "required": ["ids"],
    "additionalProperties": False,
}


class Echo:
    """A stage whose valid answer is the first line of its prompt."""

    def __init__(self, length=200, web_search=False):
        self._filler = ("Some words of a café abstract. " * length)[:length]
        self._web_search = web_search

    def prompt(self, item_id):
        return Prompt("echo", f"{item_id}\n{self._filler}", SCHEMA, self._web_search)

    def read(self, item_id, text):
        return Reading(text) if text == item_id else Reading(invalid_reason="no_list")


def echo(prompt):
    return prompt.partition("\n")[0]


def model_at(url, **settings):
    defaults = {
        "name": "m",
        "provider": "openai-compatible",
        "model": "m-1",
        "retry_delay_s": 0.005,
    }
    return ModelSettings(base_url=url, **defaults | settings)


class Trial:
    def __init__(self, folder, items, stage=None):
        self.audit = Audit(RawStore(folder / "raw"), "2026-12")
        self.stage = stage or Echo()
        self._items = {f"item-{number}": () for number in range(items)}

    def plan(self, *models):
        self.audit.record_settings("models", *models)
        self.audit.plan("echo", self.stage, self._items, [model.name for model in models])
        return self.audit.calls()

    def run(self, *models, **options):
        return collect(self.audit, {"echo": self.stage}, self.plan(*models), models, **options)

    def spend(self):
        return sum(Bill(self.audit).by_model.values(), Spend())

    def attempts(self):
        return list(self.audit.attempts())

    def states(self, model_name="m"):
        states = call_states(self.audit.rows("attempts"))
        return [states[c.call_id] for c in self.audit.calls() if c.model_name == model_name]

    def statuses(self, model_name="m"):
        return [state.status for state in self.states(model_name)]
