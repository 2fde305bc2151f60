"""Why a model was left unfinished, and what its owner can do about it."""

from datetime import timedelta

from citeaudit.core.keys import key_variable
from citeaudit.core.providers.wire import Failure
from citeaudit.core.records import now
from citeaudit.core.study.models import ModelSettings
from citeaudit.ingest.calls.budget import Account
from citeaudit.warehouse.audits import Stop

_YEAR_S = 365 * 86_400

_ADVICE = {
    "quota": "Its balance or quota is spent. Add credit or wait for the reset, then run again.",
    "key_rejected": "Its key was rejected. Check {key} and that it may use '{model}', then run "
    "again.",
    "model_not_found": "{address} does not know '{model}'. Check `model` and `base_url`, then "
    "run again.",
    "account_restricted": "The provider has restricted the account under its use policy. Take "
    "that up with the provider, then run again.",
    "endpoint_retired": "{address} has retired its Chat Completions endpoint. For Perplexity's "
    'Agent API, set provider = "perplexity" and remove `base_url`.',
    "redirected": "{address} redirects elsewhere, and we follow no redirect. Set `base_url` to "
    "the final address, then run again.",
    "request_rejected": "Its requests are rejected. Check `model`, `temperature`, `max_tokens`, "
    "`structured` and `options`, then run again.",
    "rate_limited": "The server keeps limiting it. Run again later.",
    "outage": "{address} is not answering. Check `base_url` and `timeout_s`, or run again later.",
    "unreadable_reply": "{address} answers, but its replies cannot be read. Check that `provider` "
    "names the protocol that it speaks, and that no proxy or sign-in page stands between.",
    "reply_too_large": "{address} answers, but its replies are too large to keep. Check "
    "`max_tokens`, and `options` that add to a reply, such as logprobs.",
    "retries_exhausted": "Some calls got no answer. Run again to ask them anew.",
    "no_answer": "No call got an answer. Check `model`, `max_tokens` and the size of the model's "
    "context, then run again.",
}
_NO_KEY = (
    "{address} wants a key, and was sent none: a provider's usual key goes only to that provider. "
    "Name the variable that holds this server's key in `api_key_env`, then run again."
)
_MEND_FUNCTION = (
    "{model} failed on some calls. Mend it, or raise `timeout_s` or `max_retries`, then run again "
    "to ask those anew. If only a few raise an exception again, they are closed as unanswered."
)
_CHECK_HEADERS = "It was refused entry. Check `headers` and `api_key_env`, then run again."
_INVALID_ADVICE = {
    "truncated": "raise `max_tokens`",
    "paused": "raise `max_attempts`",
    "prompt_truncated": "give it a larger context",
}


def advice_for(model: ModelSettings, reason: str) -> str:
    key = key_variable(model)
    advice = _MEND_FUNCTION if model.is_function else _ADVICE[reason]
    if reason == "key_rejected" and not key:
        advice = _CHECK_HEADERS if model.headers else _NO_KEY
    return advice.format(key=key, model=model.model, address=model.address)


def cause_of_outage(failure: Failure) -> str:
    """A server whose replies are of no use is not one that fails to answer."""
    return failure.reason if failure.reason in ("unreadable_reply", "reply_too_large") else "outage"


def failure_stop(model: ModelSettings, reason: str, failure: Failure) -> Stop:
    reason = cause_of_outage(failure) if reason == "outage" else reason
    advice = advice_for(model, reason)
    if (failure.retry_after_s or 0) > 60:
        reset = now() + timedelta(seconds=min(failure.retry_after_s or 0, _YEAR_S))
        advice += f" It asks us to wait until {reset:%Y-%m-%d %H:%M} UTC."
    return _stop(model, reason, f"{advice} Last failure: {failure.message}")


def budget_stop(model: ModelSettings, account: Account, next_cost: float) -> Stop:
    used, cap = account.budget.committed, account.budget.cap
    if account.is_in_tokens:
        message = (
            f"Its price is unknown, so it is capped at {cap:,.0f} tokens, of which up to "
            f"{used:,.0f} are used. Give it a `price`, and run again with a --budget."
        )
    else:
        message = (
            f"Up to ${used:,.4f} of the audit's budget of ${cap:,.4f} is used, and its next call "
            f"could cost ${next_cost:,.4f}. Run again with a higher --budget."
        )
    return _stop(model, "budget", message)


def invalid_stop(model: ModelSettings, invalid: int, answered: int, commonest: str) -> Stop:
    mend = _INVALID_ADVICE.get(commonest, "try `structured = true`")
    return _stop(
        model,
        "mostly_invalid",
        f"{invalid} of its {answered} first answers are invalid, most often as {commonest}. "
        f"Under a new `name` or in a new audit, {mend}. To go on paying for it as it is, "
        "set `stop_if_mostly_invalid = false`.",
    )


def pending_stop(model: ModelSettings, calls: int, unsure: int, poll: Failure | None) -> Stop:
    message = f"Model '{model.name}' is waiting for {calls:,} calls in batch jobs. "
    if unsure:
        message += "It is not yet clear whether the last job arrived, so it was not sent again. "
    if poll:
        message += f"Its jobs could not be checked ({poll.message}). "
    if poll and poll.reason in ("key_rejected", "model_not_found"):
        message += (
            f"Check that {key_variable(model) or '`api_key_env`'} gives the key that sent them. "
        )
    message += "Run again later to collect them, or raise `batch_wait_minutes`."
    return Stop(model_name=model.name, reason="batch_pending", message=message)


def _stop(model: ModelSettings, reason: str, message: str) -> Stop:
    return Stop(
        model_name=model.name, reason=reason, message=f"Model '{model.name}' stopped. {message}"
    )
