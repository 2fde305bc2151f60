"""The batch API of each provider that has one."""

from citeaudit.ingest.batches.anthropic import AnthropicBatches
from citeaudit.ingest.batches.api import BatchApi
from citeaudit.ingest.batches.gemini import GeminiBatches
from citeaudit.ingest.batches.openai import OpenAiBatches

APIS: dict[str, type[BatchApi]] = {
    "openai": OpenAiBatches,
    "anthropic": AnthropicBatches,
    "gemini": GeminiBatches,
}
