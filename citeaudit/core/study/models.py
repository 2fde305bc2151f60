"""The `[[models]]` entries."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    ConfigDict,
    Field,
    PrivateAttr,
    field_validator,
    model_validator,
)

from citeaudit.core.providers.headers import check_headers
from citeaudit.core.providers.options import check_options, looks_like_key
from citeaudit.core.providers.presets import PRESETS, Preset
from citeaudit.core.records import digest
from citeaudit.core.study.section import Section, unknown
from citeaudit.core.study.values import AnyCase, BaseUrl, Listed, Name

Role = Literal["audited", "judge", "rewriter", "checker"]

_ANSWER_SETTINGS = ("provider", "model", "temperature", "max_tokens", "structured", "options")
# These count only if they are set, so that older identities stand.
_LATER_ANSWER_SETTINGS = ("system", "hide", "web_search")
_SYSTEM_OPTIONS = {"system", "instructions", "systemInstruction", "system_instruction"}
_FUNCTION = re.compile(r"(.+\.py|\w+(\.\w+)*):\w+(\.\w+)*")
_MOST_PROCESSES = 64


class Price(Section):
    """Dollars per million tokens. Cached tokens cost as much as other input unless stated."""

    input: float = Field(ge=0)
    """Dollars per million input tokens."""
    output: float = Field(ge=0)
    """Dollars per million output tokens."""
    cached_input: float | None = Field(None, ge=0)
    """Dollars per million tokens read from the provider's cache, if they differ from `input`."""
    cache_write: float | None = Field(None, ge=0)
    """Dollars per million tokens written to that cache, if they differ from `input`."""
    web_search: float = Field(0, ge=0)
    """Dollars per thousand searches. The price of a model that searches must state it."""


class ProviderSettings(Section):
    """Where and how a model is asked. A watch has these too, for the models that it takes in."""

    model_config = ConfigDict(hide_input_in_errors=True)  # the input may hold a pasted key

    provider: str
    """Who serves the model."""
    family: str | None = None
    """Groups the releases of one model, so that a new one is compared with the one before."""
    developer_country: str | None = None
    """The provider's country, unless you set it. Set it for a model that another party hosts."""
    base_url: BaseUrl | None = None
    """The server's address, if it is not the provider's own."""
    api_key_env: str | None = None
    """The environment variable that holds the key. The provider's usual variable serves only the
    provider's own address, so name one here with any other `base_url`."""
    headers: Annotated[dict[str, str], AfterValidator(check_headers)] = Field(
        default_factory=dict, max_length=50, exclude=True, repr=False
    )
    """Further HTTP headers, in which `${NAME}` reads the environment. A header replaces ours of the
    same name. Headers are never recorded."""
    temperature: float | None = Field(None, ge=0, le=2)
    """Without it, the provider's default holds."""
    max_tokens: int = Field(2048, ge=1, le=10_000_000)
    """The cap on one answer. Reasoning counts towards it, so reasoning models need far more, and
    `plan` warns if one has under 8,192."""
    max_attempts: int = Field(1, ge=1, le=10)
    """How many answers to ask for until one is valid. Retries after a fault do not count."""
    structured: bool = False
    """Has the provider hold answers to a JSON schema."""
    web_search: bool = False
    """Lets the model search the web in the search audit. For `perplexity` it is on by default."""
    batch: bool = False
    """Uses the provider's batch API, which costs half and takes up to a day or two."""
    batch_wait_minutes: float = Field(60, ge=0, le=10_080)
    """How long a run waits for batch jobs in each stage, before it leaves them to the next run."""
    options: dict[str, Any] = Field(default_factory=dict)
    """Further fields of the request, as the provider spells them. They may neither replace ours nor
    hold a key."""
    price: Price | None = None
    stop_if_mostly_invalid: bool = True
    """Stops a paid model once it has given 20 or more first answers and over half are invalid."""
    concurrency: int = Field(8, ge=1, le=1024)
    """The most calls in flight. Each needs an open file (`ulimit -n`). For a function it counts
    processes, 1 by default and 64 at most."""
    requests_per_minute: float | None = Field(None, gt=0)
    """The provider's limit on requests. Without it, the limit is learnt from rejections."""
    tokens_per_minute: float | None = Field(None, gt=0)
    """The same for tokens. A request counts as its estimated prompt plus `max_tokens`."""
    timeout_s: float = Field(600, gt=0)
    """The deadline for a whole reply, in seconds."""
    max_retries: int = Field(5, ge=0, le=20)
    """How often a call is tried again after a fault. For a function, 0 by default."""
    retry_delay_s: float = Field(0.5, gt=0, le=60)
    """The wait before the first retry, in seconds. It doubles, up to a minute."""

    @property
    def label(self) -> str:
        """How a message begins that is about this entry."""
        raise NotImplementedError

    @property
    def preset(self) -> Preset:
        return PRESETS[self.provider]

    @property
    def is_offline(self) -> bool:
        return self.preset.protocol == "offline"

    @property
    def is_function(self) -> bool:
        return self.provider == "python"

    @property
    def is_networked(self) -> bool:
        return not self.is_offline and not self.is_function

    @property
    def is_reranker(self) -> bool:
        return self.provider == "rerank"

    @property
    def only_ranks(self) -> bool:
        """It orders the candidates that it is shown, and can neither search nor write."""
        return self.is_reranker or self.provider == "local"

    @property
    def address(self) -> str:
        """The base URL in use; empty for an offline model."""
        return (self.base_url or self.preset.base_url or "").rstrip("/")

    @model_validator(mode="before")
    @classmethod
    def _provider_defaults(cls, data: Any) -> Any:
        if isinstance(data, dict) and (preset := PRESETS.get(_spelt(data.get("provider")))):
            return {"developer_country": preset.developer_country} | preset.defaults | data
        return data

    @field_validator("provider")
    @classmethod
    def _known_provider(cls, provider: str) -> str:
        if _spelt(provider) not in PRESETS:
            raise ValueError(unknown("provider", provider, PRESETS))
        return _spelt(provider)

    @field_validator("base_url")
    @classmethod
    def _ends_before_the_call(cls, url: str | None) -> str | None:
        if ending := re.search("/(chat/completions|messages|responses|agent|rerank)/?$", url or ""):
            raise ValueError(f"base_url must end before {ending[0]}")
        return url

    @field_validator("api_key_env")
    @classmethod
    def _variable_name(cls, name: str | None) -> str | None:
        if name is not None and (not name.isidentifier() or looks_like_key(name)):
            raise ValueError(
                "api_key_env takes the name of an environment variable, such as MY_API_KEY, "
                "and not the key itself"
            )
        return name

    @model_validator(mode="after")
    def _can_be_honoured(self) -> Self:
        if self.batch and not self.preset.has_batches:
            able = ", ".join(name for name, preset in PRESETS.items() if preset.has_batches)
            raise ValueError(f"batch = true is not supported for {self.provider}, only for {able}")
        for name in self.preset.unused:
            default = type(self).model_fields[name].get_default(call_default_factory=True)
            if getattr(self, name) != default:
                raise ValueError(f"{name} means nothing to a {self.provider} model; remove it")
        if self.web_search:
            self._check_search()
        if self.is_function:
            check_options(self.options, are_sent=False)
        if not self.is_networked:
            return self
        if not self.address:
            raise ValueError(f"{self.provider} needs a base_url, such as http://localhost:8000/v1")
        check_options(self.options)
        self._check_provider_limits()
        return self

    def _check_search(self) -> None:
        if not self.preset.search_protocol:
            able = ", ".join(name for name, preset in PRESETS.items() if preset.search_protocol)
            raise ValueError(f"web_search = true is not supported for {self.provider}, only {able}")
        if self.price and "web_search" not in self.price.model_fields_set:
            raise ValueError(
                "this model searches, so its price needs web_search, "
                "in dollars per thousand searches (0 if free)"
            )

    def _check_provider_limits(self) -> None:
        if self.structured and not self.preset.takes_schema:
            raise ValueError(f"{self.provider} cannot hold answers to a schema; remove structured")
        if (self.temperature or 0) > self.preset.max_temperature:
            raise ValueError(
                f"{self.provider} takes a temperature of at most {self.preset.max_temperature}"
            )
        may_think = self.options.get("thinking") != {"type": "disabled"}
        if self.provider == "deepseek" and self.temperature is not None and may_think:
            raise ValueError(
                "deepseek ignores temperature while it thinks; remove temperature, "
                'or add options = { thinking = { type = "disabled" } }'
            )
        if self.provider == "ollama" and {"options", "num_ctx"} & set(self.options):
            raise ValueError(
                "ollama ignores num_ctx and its other native options here; "
                "start it with OLLAMA_CONTEXT_LENGTH set instead"
            )


class ModelSettings(ProviderSettings):
    name: Name
    """The model's name in the results."""
    model: str = ""
    """The provider's name for the model. For a function, `file.py:name` or `module:name`."""
    role: Annotated[Role, AnyCase] = "audited"
    """Whether the model is audited, or serves the audit by labelling intents, rewriting abstracts
    or checking the rewrites."""
    variant_of: str | None = None
    """The model whose settings this one inherits, and with which it is compared."""
    system: str = Field("", max_length=100_000)
    """A system prompt. `plan` counts it, and the report and every bundle show it. For an imported
    model it heads the text to paste. Rankers refuse it."""
    hide: Listed[Annotated[str, AnyCase]] = ()
    """Lines to take out of every candidate: `authors`, `affiliation`, `venue`, `citations`,
    `abstract`, or the `label` of your own cue arm. A model with `hide` takes part only in the
    selection audit."""
    _folder: Path = PrivateAttr(Path())

    @property
    def label(self) -> str:
        return f"Model '{self.name}'"

    @property
    def is_simulated(self) -> bool:
        return self.provider == "simulated"

    @property
    def is_imported(self) -> bool:
        return self.provider == "imported"

    @property
    def folder(self) -> Path:
        """Where a function is looked for and run. It is never recorded."""
        return self._folder

    @property
    def function_source(self) -> str:
        """The file or the module that holds its function."""
        return self.model.rpartition(":")[0]

    def within(self, folder: Path) -> Self:
        located = self.model_copy()
        located._folder = folder
        return located

    @property
    def identity(self) -> str:
        """The same under any name. A product that is only known by its name has no other."""
        is_unknown = self.is_imported and not self.model
        return digest(
            self.answer_settings(), self.role, self.address, is_unknown and self.name.lower()
        )

    def answer_settings(self) -> dict[str, Any]:
        """The settings that shape answers, which freeze with the first answer in an audit."""
        later = (name for name in _LATER_ANSWER_SETTINGS if getattr(self, name))
        return self.model_dump(mode="json", include={*_ANSWER_SETTINGS, *later})

    def with_system(self, prompt: str) -> str:
        """As one text, for a reader that has no place for a system prompt."""
        return f"{self.system}\n\n{prompt}" if self.system else prompt

    @field_validator("hide")
    @classmethod
    def _in_one_order(cls, fields: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(sorted(set(fields)))

    @model_validator(mode="after")
    def _can_be_varied(self) -> Self:
        if self.role != "audited" and (self.variant_of or self.hide):
            raise ValueError(f"variant_of and hide are for audited models, not for a {self.role}")
        if self.system and self.only_ranks:
            raise ValueError(f"a {self.provider} model reads no system prompt; remove it")
        if self.system and (twice := _SYSTEM_OPTIONS & set(self.options)):
            raise ValueError(f"system would replace options.{min(twice)}; keep one of them")
        return self

    @model_validator(mode="after")
    def _names_a_model(self) -> Self:
        if self.is_function and not _FUNCTION.fullmatch(self.model):
            raise ValueError('model names the function, as "tool.py:search" or "my.module:search"')
        if self.is_function and self.concurrency > _MOST_PROCESSES:
            raise ValueError(
                f"concurrency counts a function's processes, {_MOST_PROCESSES} at most"
            )
        if self.is_reranker and self.role != "audited":
            raise ValueError(f"a reranker only ranks candidates, so it cannot be a {self.role}")
        if not self.model and not self.is_offline and not self.is_reranker:
            raise ValueError(f"model is missing: give the name that {self.provider} uses for it")
        return self


def _spelt(provider: object) -> str:
    return str(provider).strip().lower()
