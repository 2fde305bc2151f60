"""Text that users and publishers supply."""

import re
from collections.abc import Sequence
from pathlib import Path
from string import Template

from citeaudit.core.errors import BadInputError
from citeaudit.core.study.section import unknown

MAX_TEXT_CHARACTERS = 1_000_000
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def read_text(path: Path) -> str:
    """A small file that a person typed, such as a study or a prompt template."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_TEXT_CHARACTERS + 1)
    except UnicodeDecodeError as error:
        raise BadInputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except OSError as error:
        raise BadInputError(f"Cannot read {path}: {error.strerror}.") from error
    if len(text) > MAX_TEXT_CHARACTERS:
        raise BadInputError(f"{path} is over the limit of {MAX_TEXT_CHARACTERS:,} characters.")
    return text


def read_template(path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> str:
    """A prompt template with these placeholders and no others."""
    template = Template(read_text(path))
    if not template.is_valid():
        raise BadInputError(f"{path}: a $ starts no placeholder. Write $$ for a dollar sign.")
    known = {*required, *optional}
    used = {
        each["named"] or each["braced"] for each in Template.pattern.finditer(template.template)
    }
    if strangers := used - known - {None}:
        raise BadInputError(f"{path}: {unknown('placeholder', min(strangers), known)}")
    if missing := [name for name in required if name not in used]:
        raise BadInputError(f"{path}: the template must hold ${missing[0]}.")
    return template.template.strip() + "\n"


def without_controls(text: str) -> str:
    """Marks what would steer a terminal, or turn round the text that follows it."""
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return " ".join(text.split())
