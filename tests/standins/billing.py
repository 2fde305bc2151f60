"""A provider that keeps its own bill, and a small paid study that asks it."""

import math
import re
from collections import Counter
from dataclasses import dataclass

import orjson
import tomli_w

from tests.harness import write_study
from tests.standins.provider import Canned
from tests.standins.provider_batches import BatchProvider

CALLS = 36  # for each model
KEY = {"BILLED_KEY": "a-key-for-a-stand-in"}


@dataclass(frozen=True)
class Charge:
    period: str
    model: str
    prompt: str
    share: float  # of the price; a batch is billed at half


def first_two(prompt):
    return orjson.dumps(re.findall(r"^\[(R\d+)\]$", prompt, re.MULTILINE)[:2]).decode()


class Billing(BatchProvider):
    """It bills each request that it has not refused, whether or not the reply arrives."""

    def __init__(self):
        super().__init__(first_two, fault=self._take)
        self.period = ""
        self.trouble = lambda request: None
        self._charges, self._jobs_billed = [], 0

    def _take(self, request):
        trouble = self.trouble(request)
        if not isinstance(trouble, Canned):
            self._charges.append(Charge(self.period, request.model, request.prompt, 1))
        return trouble

    @property
    def charges(self):
        for job in self.jobs[self._jobs_billed :]:
            for body in job.rows.values():
                self._charges.append(
                    Charge(self.period, body["model"], body["messages"][-1]["content"], 0.5)
                )
        self._jobs_billed = len(self.jobs)
        return self._charges

    def bill(self, price_of, period=None):
        """By model. `price_of` gives a model's price."""
        dollars = Counter()
        for each in (c for c in self.charges if period in (None, c.period)):
            read, written = (
                math.ceil(len(text) / 4) for text in (each.prompt, first_two(each.prompt))
            )
            price = price_of(each.model)
            dollars[each.model] += (
                each.share * (read * price["input"] + written * price["output"]) / 1e6
            )
        return dollars

    def entry(self, name, model, **settings):
        usual = {"provider": "openai", "base_url": self.url, "api_key_env": "BILLED_KEY"}
        usual |= {"max_tokens": 50, "concurrency": 2, "retry_delay_s": 0.001, "max_retries": 1}
        return usual | {"name": name, "model": model, "batch_wait_minutes": 0} | settings


def write_paid_study(folder, *models, **settings):
    study = {
        "corpus": {"simulated": True, "focal_per_field": 1},
        "selection": {"arms": ["position"], "pool_size": 6, "choose": 2},
        "analysis": {"draws": 100},
        "models": models,
    }
    return write_study(
        folder, tomli_w.dumps(study | {k: v for k, v in settings.items() if v is not None})
    )
