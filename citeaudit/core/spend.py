"""What a request cost, as far as is known. Every figure of money is a sum of these."""

from dataclasses import dataclass, replace
from datetime import datetime

from citeaudit.core.prices import IN_TOKENS, cost_usd, worst_case_usd
from citeaudit.core.providers.failures import FATAL
from citeaudit.core.providers.wire import Usage
from citeaudit.core.study.models import ModelSettings

_NEVER_BEGUN = FATAL | {"unreachable", "rate_limited", "batch_expired", "batch_cancelled"}
_PERHAPS_BILLED_STATUSES = (None, 200, 504, 524)  # None: no whole reply came
_MOST_BYTES_PER_TOKEN = 50  # far above any tokenizer's, so that only a made-up count is doubted


@dataclass(frozen=True, slots=True)
class Spend:
    certain_usd: float = 0.0
    unsure_usd: float = 0.0  # the worst case of the requests whose usage is not known
    unsure_requests: int = 0

    @property
    def most_usd(self) -> float:
        return self.certain_usd + self.unsure_usd

    def __add__(self, other: "Spend") -> "Spend":
        return Spend(
            self.certain_usd + other.certain_usd,
            self.unsure_usd + other.unsure_usd,
            self.unsure_requests + other.unsure_requests,
        )

    def __str__(self) -> str:
        if not self.unsure_usd:
            return f"${self.certain_usd:,.2f}"
        requests = f"{self.unsure_requests:,} request{'s' * (self.unsure_requests != 1)}"
        more = f"up to ${self.unsure_usd:,.2f} more for {requests} with no reply or no usage"
        return f"${self.certain_usd:,.2f}, and {more}"


def figures_of(spend: Spend | None) -> dict[str, float | None]:
    """Under the names that the marts and `status --json` give them."""
    values = (spend.certain_usd, spend.most_usd, spend.unsure_requests) if spend else [None] * 3
    return dict(zip(("cost_usd", "cost_at_most_usd", "unsure_requests"), values, strict=True))


def is_unbilled(failure_reason: str | None, http_status: int | None) -> bool:
    """After other failures the model may have done the work, although no answer reached us."""
    is_refused = failure_reason in _NEVER_BEGUN or http_status not in _PERHAPS_BILLED_STATUSES
    return failure_reason is not None and is_refused


def spend_on(model: ModelSettings, at: datetime, most: Usage, usage: Usage) -> Spend:
    """Usage that cannot be true, such as a prompt of no tokens, counts as missing."""
    if usage.stated_usd is not None and model.price != IN_TOKENS:
        return Spend(usage.stated_usd)  # it includes fees that no count of tokens shows
    if model.is_reranker:  # it writes nothing, and counts either tokens or searches
        counted = replace(usage, input_tokens=usage.input_tokens or 0)
        if usd := cost_usd(model, counted, at):
            return Spend(usd)
    fewest = 0 if most.web_searches else (most.input_tokens or 0) // _MOST_BYTES_PER_TOKEN
    read = usage.input_tokens or 0
    if read > fewest and read >= (usage.cached_tokens or 0) and usage.output_tokens:
        return Spend(cost_usd(model, usage, at) or 0.0)
    worst_usd = worst_case_usd(model, most, at)
    return Spend(0.0, worst_usd, int(worst_usd > 0))
