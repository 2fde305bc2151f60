"""Reads TOML as people type it. No message quotes a line, which might hold a token."""

import re
import tomllib
from pathlib import Path
from typing import Any

from citeaudit.core.errors import BadInputError
from citeaudit.core.user_text import read_text

MAX_DEPTH = 32

# tomllib takes time and memory in the square of a dotted key's length.
_LONG_KEY = re.compile(
    rf"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){{{MAX_DEPTH}}}"""
)
_SLIPS = {
    "[“”„‘’]": 'It has curly quotes; type straight ones (").',
    r"[^\S \t]|[\u200b\ufeff]": "It has a no-break or invisible space; type that part again.",
    r'"[^"]*\\': "A backslash between double quotes is an escape; write paths with /.",
    r"=\s*\d+([-/.])\d+\1\d": "Write a date as 2026-02-01.",
    r"=\s*[$€£]?\d[\d.]*[,%$€£ ]": "Write a plain number, such as 1000 or 0.05.",
    r"=\s*(True|False|TRUE|FALSE|[Yy]es|[Nn]o)\b": "Write true or false.",
    r"""=[\s\[]*(?!true|false)[A-Za-z][^"']*$""": "Text needs quotes around it.",
    "^```": "Remove the code fence.",
    r"^[\w\s]+:": "Write key = value.",
}
_READ_OF_A_LINE = 500


def read_toml(file: Path) -> dict[str, Any]:
    text = read_text(file)
    too_deep = BadInputError(f"{file} is nested more than {MAX_DEPTH} deep.")
    if _LONG_KEY.search(text):
        raise too_deep
    try:
        data = tomllib.loads(text)
        _check(data, MAX_DEPTH)
    except tomllib.TOMLDecodeError as error:
        message = f"{file} is not valid TOML: {error}. {_likely_slip(text, str(error))}"
        raise BadInputError(message.strip()) from None
    except RecursionError:
        raise too_deep from None
    except ValueError:
        raise BadInputError(f"{file} has a whole number of more than 64 bits.") from None
    return data


def _check(value: Any, levels_left: int) -> None:
    """Raises what tomllib does for far larger values. These could not be stored."""
    if isinstance(value, int) and value.bit_length() > 63:
        raise ValueError
    if isinstance(value, dict | list):
        if not levels_left:
            raise RecursionError
        for inner in value.values() if isinstance(value, dict) else value:
            _check(inner, levels_left - 1)


def _likely_slip(text: str, complaint: str) -> str:
    place = re.search(r"at line (\d+), column \d+\)$", complaint)
    line = text.split("\n")[int(place[1]) - 1 if place else -1][:_READ_OF_A_LINE]
    if complaint.startswith("Cannot"):  # a key or table that is given twice
        return ""
    return next((hint for slip, hint in _SLIPS.items() if re.search(slip, line)), "")
