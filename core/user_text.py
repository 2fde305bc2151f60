"""Text that users and publishers supply."""

from pathlib import Path

from citeaudit.core.errors import BadInputError

MAX_TEXT_BYTES = 1_000_000


def read_text(path: Path) -> str:
    """A small file that a person typed, such as a study or a prompt template."""
    try:
        if path.stat().st_size > MAX_TEXT_BYTES:
            raise BadInputError(f"{path} is over the limit of {MAX_TEXT_BYTES:,} bytes.")
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise BadInputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except OSError as error:
        raise BadInputError(f"Cannot read {path}: {error.strerror}.") from error


def one_line(text: str) -> str:
    return " ".join(text.split())
