"""What a provider says that it charged for a reply."""

from typing import Any

from citeaudit.core.loose_json import at

_TICKS_PER_USD = 1e10


def stated_usd(usage: Any) -> float | None:
    """As OpenRouter, Perplexity and xAI state it. Proxies that do not know the cost state zero."""
    if _is_amount(ticks := at(usage, "cost_in_usd_ticks")):
        return ticks / _TICKS_PER_USD or None
    parts = [at(usage, "cost", "total_cost") or at(usage, "cost")]
    if at(usage, "is_byok"):  # on the user's own key, `cost` is only OpenRouter's fee
        parts.append(at(usage, "cost_details", "upstream_inference_cost") or None)
    return (sum(parts) or None) if all(map(_is_amount, parts)) else None


def _is_amount(value: Any) -> bool:
    return type(value) in (int, float) and value >= 0
