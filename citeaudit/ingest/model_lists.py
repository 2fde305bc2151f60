"""Fetches the list of models that a provider serves."""

import asyncio
from contextlib import aclosing
from typing import Any

from citeaudit.core.loose_json import at, text_at, time_at
from citeaudit.core.providers.failures import PASSING
from citeaudit.core.records import now
from citeaudit.core.releases import ListedModel, ModelList
from citeaudit.core.study.models import ProviderSettings
from citeaudit.ingest.calls.endpoint import Endpoint, RequestError, unreadable
from citeaudit.ingest.calls.pages import entries

_RETRIES = 3
_LONGEST_WAIT_S = 60


def fetch_list(settings: ProviderSettings) -> ModelList:
    """Raises a RequestError, or without a key a BadInputError."""
    impatient = settings.model_copy(update={"timeout_s": min(settings.timeout_s, _LONGEST_WAIT_S)})
    return ModelList(address=settings.address, models=asyncio.run(_fetch(impatient)))


async def _fetch(settings: ProviderSettings) -> tuple[ListedModel, ...]:
    async with aclosing(Endpoint(settings)) as endpoint:
        for retry in range(min(settings.max_retries, _RETRIES)):
            try:
                return await _read(endpoint, settings)
            except RequestError as error:
                wait_s = error.failure.retry_after_s or settings.retry_delay_s * 2**retry
                if error.failure.reason not in PASSING or wait_s > _LONGEST_WAIT_S:
                    raise
                await asyncio.sleep(wait_s)
        return await _read(endpoint, settings)


async def _read(endpoint: Endpoint, settings: ProviderSettings) -> tuple[ListedModel, ...]:
    protocol = settings.preset.protocol
    page_size = None if protocol == "openai-chat" else 1000
    listed = [_model(entry) async for entry in entries(endpoint, protocol, "/models", page_size)]
    models = {model.model_id: model for model in listed if model}
    if not models:  # taken at its word, an empty list would retire everything
        raise unreadable("a list that holds any model")
    return tuple(models[model_id] for model_id in sorted(models))


def _model(entry: Any) -> ListedModel | None:
    model_id = (text_at(entry, "id") or text_at(entry, "name") or "").removeprefix("models/")
    methods = at(entry, "supportedGenerationMethods")
    if not model_id.strip() or (isinstance(methods, list) and "generateContent" not in methods):
        return None
    shutdown = time_at(entry, "shutdown_date") or time_at(entry, "retires_at")
    is_past = shutdown is not None and shutdown <= now()
    # Anthropic serves some models past their date, and says so.
    lifecycle = text_at(entry, "lifecycle")
    return ListedModel(
        model_id=model_id.strip(),
        created_at=time_at(entry, "created") or time_at(entry, "created_at"),
        is_retired=lifecycle == "retired" if lifecycle else is_past,
    )
