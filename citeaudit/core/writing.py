"""Writes a result file whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from citeaudit.core.errors import CiteauditError, system_fault


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Lends a path to write to. A reader never meets half a file, and a failure leaves none."""
    partial = target.with_name(f".{target.name}.partial")
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        yield partial
        partial.replace(target)
    except Exception as error:
        if fault := system_fault(error):
            raise CiteauditError(f"Cannot write {target}: {fault}.") from error
        raise
    finally:
        partial.unlink(missing_ok=True)
