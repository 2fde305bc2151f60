"""What every section of the study file shares."""

import difflib
from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, model_validator

# Names become file names and values in the marts.
Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9._+-]{0,79}$")]


def unknown(kind: str, value: str, valid: Iterable[str]) -> str:
    """Say that a value is not one of the valid ones, and name the nearest."""
    choices = sorted(valid)
    nearest = difflib.get_close_matches(value.lower(), choices, n=1, cutoff=0.5)
    hint = f"did you mean '{nearest[0]}'?" if nearest else f"choose from {', '.join(choices)}"
    return f"unknown {kind} '{value}'; {hint}"


class Section(BaseModel):
    """Paths stay as the user wrote them; `Study.folder` is what they are relative to."""

    model_config = ConfigDict(
        frozen=True, validate_by_name=True, allow_inf_nan=False, str_strip_whitespace=True
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        written = {field.alias or name for name, field in cls.model_fields.items()}
        for key in data:
            if key not in written and key not in cls.model_fields:
                raise ValueError(unknown("key", key, written))
        return data
