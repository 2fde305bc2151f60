"""What every section of the study file shares."""

import difflib
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, model_validator

from citeaudit.core.errors import BadInputError

# Names become file names and values in the marts.
NAME_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9._+-]{0,79}$"

MOST_LISTED = 40  # choices in one message
_LONGEST_SHOWN = 80  # characters of a wrong value
_IN_TOML_WORDS = {
    "tuple_type": "this must be a list; a section that can be repeated has [[double brackets]]",
    "model_type": "this must be one section, under a heading in [single brackets]",
    "string_type": "this must be text, in quotes",
    "missing": "this is missing",
}


def unknown(kind: str, value: str, valid: Iterable[str]) -> str:
    """Say that a value is not one of the valid ones, and name the nearest."""
    value, choices = value[:_LONGEST_SHOWN], sorted(valid)
    cutoff = 0.5 if len(choices) <= MOST_LISTED else 0
    nearest = difflib.get_close_matches(value.lower(), choices, n=1, cutoff=cutoff)
    hint = f"did you mean '{nearest[0]}'?" if nearest else f"choose from {', '.join(choices)}"
    return f"unknown {kind} '{value}'; {hint}"


class Section(BaseModel):
    """Paths stay as the user wrote them; `Study.folder` is what they are relative to."""

    model_config = ConfigDict(
        frozen=True, validate_by_name=True, allow_inf_nan=False, str_strip_whitespace=True
    )

    @classmethod
    def upgraded(cls, stored: dict[str, Any], raw_format: int) -> dict[str, Any]:
        """Today's settings for those that a raw store of this format holds.

        Override it when a setting is renamed, or gets a default that older audits did not have.
        """
        return stored

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any, info: ValidationInfo) -> Any:
        if not isinstance(data, dict):
            return data
        if info.context:
            data = cls.upgraded(data, info.context["format"])
        written = {field.alias or name for name, field in cls.model_fields.items()}
        for key in data:
            if key not in written and key not in cls.model_fields:
                raise ValueError(unknown("key", key, written))
        return data


S = TypeVar("S", bound=Section)


def validated(kind: type[S], data: Mapping[str, Any], where: str) -> S:
    """The section, or one message that names its first fault."""
    try:
        return kind.model_validate(data)
    except ValidationError as error:
        fault = error.errors()[0]
        place = "".join(f" #{p + 1}" if isinstance(p, int) else f".{p}" for p in fault["loc"])
        message = _IN_TOML_WORDS.get(fault["type"], fault["msg"].removeprefix("Value error, "))
        parts = (where, place.removeprefix("."), message[0].lower() + message[1:])
        raise BadInputError(": ".join(filter(None, parts))) from None
