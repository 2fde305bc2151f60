"""The data dictionary, made from the descriptions in the dbt project."""

from typing import Any

_OPENING = """\
# Data dictionary

Every table of schema `marts`. This page is generated from the dbt descriptions by `citeaudit docs`;
the same texts are the comments in the database.
"""


def data_dictionary(manifest: Any) -> str:
    tables = [*manifest.nodes.values(), *manifest.sources.values()]
    parts = [_OPENING]
    for mart in sorted((t for t in tables if t.schema == "marts"), key=lambda table: table.name):
        rows = (
            f"| `{name}` | {_line(each.description)} |\n" for name, each in mart.columns.items()
        )
        table = f"| Column | Meaning |\n|---|---|\n{''.join(rows)}"
        parts.append(f"## {mart.name}\n\n{_line(mart.description)}\n\n{table}")
    return "\n".join(parts)


def _line(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")
