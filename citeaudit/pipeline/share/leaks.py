"""The last look for a key, before results leave the study's folder."""

import gzip

from citeaudit.core.errors import BadInputError
from citeaudit.core.keys import telltale_parts
from citeaudit.core.study.location import Outputs
from citeaudit.warehouse.audits import all_audits
from citeaudit.warehouse.raw import RawStore


def refuse_recorded_keys(outputs: Outputs) -> None:
    """All exports derive from raw/, which an earlier release or an import may have given a key."""
    audits = all_audits(RawStore(outputs.raw))
    parts = telltale_parts(model for audit in audits for model in audit.models().values())
    for path in sorted(outputs.raw.rglob("*.jsonl*")) if parts else ():
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="latin-1") as file:
            while text := "".join(file.readlines(1 << 20)):
                for part in filter(text.__contains__, parts):
                    raise BadInputError(
                        f"{path} holds part of the key in {parts[part]}, so nothing was exported. "
                        "Revoke that key and set a new one, then export again."
                    )
