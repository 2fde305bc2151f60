"""One small call that shows whether a model can be asked as the study says. Nothing is stored."""

import asyncio
import time
from contextlib import aclosing

import orjson

from citeaudit.core.errors import BadInputError, CiteauditError
from citeaudit.core.loose_json import parsed
from citeaudit.core.providers.failures import FATAL, PASSING, TRANSIENT
from citeaudit.core.providers.protocols import build_request
from citeaudit.core.providers.wire import Failure, Reply
from citeaudit.core.stages import Prompt
from citeaudit.core.study.models import ModelSettings
from citeaudit.ingest.batches.caller import APIS
from citeaudit.ingest.calls.endpoint import Endpoint, RequestError
from citeaudit.ingest.calls.stops import advice_for, cause_of_outage

# The prompt asks for something else, so only a server that enforces the schema gives this.
HELD_ANSWER = {"bird": "heron"}
_PROMPT = Prompt(
    "probe",
    "Reply with the one word: ready",
    {
        "type": "object",
        "properties": {"bird": {"type": "string", "enum": ["heron"]}},
        "required": ["bird"],
        "additionalProperties": False,
    },
    given={
        "query": "Wading birds",
        "candidates": [{"id": "1", "text": "Steam engines"}, {"id": "2", "text": "Herons"}],
    },
)


def probe(model: ModelSettings) -> str:
    """What was found to work. A fault that waiting will not mend is a BadInputError."""
    started = time.monotonic()
    reply = asyncio.run(_ask(model))
    if isinstance(reply, Failure):
        raise explained(model, reply)
    if fault := _fault_in(reply, model):
        raise BadInputError(fault)
    version = reply.model_version or model.model or "It"
    found = [
        f"{version} answered in {time.monotonic() - started:.1f} s",
        *["kept to the schema"] * model.structured,
        *["its batch jobs can be listed"] * model.batch,
    ]
    return "; ".join(found) + "."


def explained(model: ModelSettings, failure: Failure) -> CiteauditError:
    reason = failure.reason
    if reason in TRANSIENT:
        reason = cause_of_outage(failure)
    elif reason not in {*FATAL, "rate_limited"}:
        reason = "request_rejected"
    kind = CiteauditError if failure.reason in {*PASSING, "quota"} else BadInputError
    return kind(f"{advice_for(model, reason)} ({failure.message})")


async def _ask(model: ModelSettings) -> Reply | Failure:
    request = build_request(model, _PROMPT)
    async with aclosing(Endpoint(model)) as endpoint:
        result = (await endpoint.send(request, orjson.dumps(request.body))).result
        if model.batch and isinstance(result, Reply):
            try:
                await anext(APIS[model.provider](model, endpoint).listed(), None)
            except RequestError as error:
                kind = CiteauditError if error.failure.reason in PASSING else BadInputError
                raise kind(f"It answers, but its batch API does not ({error}).") from None
        return result


def _fault_in(reply: Reply, model: ModelSettings) -> str | None:
    if reply.scores is not None:
        return None
    text = reply.text.strip()
    is_cut_short = reply.ending == "truncated" and text[:1] in ("", "{")
    if is_cut_short:
        return f"It used all {model.max_tokens:,} tokens before answering. Raise `max_tokens`."
    if reply.ending == "refused" or not text:
        return "It gave no answer to a harmless prompt. Check `model` and `options`."
    if model.structured and parsed(text) != HELD_ANSWER:
        return (
            f"The server took the schema but did not keep to it, and answered {text[:60]!r}. "
            'Remove `structured` or, for llama-server, use provider = "openai-compatible".'
        )
    return None
