"""The prompt template, name bank and fuller accounts: the built-in ones or the study's own."""

from importlib.resources import files
from pathlib import Path
from string import Template

from citeaudit.core.errors import BadInputError
from citeaudit.core.records import Record
from citeaudit.core.study.section import unknown
from citeaudit.core.study.selection import SelectionSettings
from citeaudit.core.user_text import one_line, read_text
from citeaudit.seeds import tables

PLACEHOLDERS = ("manuscript", "candidates", "request", "choose", "pool_size")
NAME_KINDS = ("female", "male", "family")


class Materials(Record):
    template: str
    names: dict[str, tuple[str, ...]]  # by kind: female, male, family
    accounts: dict[str, str] = {}  # by focal paper


def read_materials(settings: SelectionSettings, folder: Path) -> Materials:
    template = files("citeaudit.seeds").joinpath("prompts/selection.txt").read_text("utf-8")
    names = {**tables.given_names(), "family": tuple(tables.family_names())}
    return Materials(
        template=_template(folder / settings.template, settings) if settings.template else template,
        names=_names(folder / settings.names) if settings.names else names,
        accounts=_accounts(folder / settings.accounts) if settings.accounts else {},
    )


def _template(path: Path, settings: SelectionSettings) -> str:
    template = Template(read_text(path))
    if not template.is_valid():
        raise BadInputError(f"{path}: a $ starts no placeholder. Write $$ for a dollar sign.")
    used = template.get_identifiers()
    for name in used:
        if name not in PLACEHOLDERS:
            raise BadInputError(f"{path}: {unknown('placeholder', name, PLACEHOLDERS)}")
    for name in ["manuscript", "candidates", *["request"] * ("purpose" in settings.arms)]:
        if name not in used:
            raise BadInputError(f"{path}: the template must hold ${name}.")
    return template.template.strip() + "\n"


def _names(path: Path) -> dict[str, tuple[str, ...]]:
    from citeaudit.core.user_tables import read_table

    bank: dict[str, set[str]] = {kind: set() for kind in NAME_KINDS}
    for row in read_table(path, ["name", "kind"]):
        name, kind = (one_line(str(row[column] or "")) for column in ("name", "kind"))
        if kind.lower() not in bank:
            raise BadInputError(f"{path}, name '{name}': {unknown('kind', kind, NAME_KINDS)}")
        if not name or ";" in name:
            raise BadInputError(f"{path}: '{name}' is empty or holds the separator ';'.")
        bank[kind.lower()].add(name)
    if both := bank["female"] & bank["male"]:
        raise BadInputError(f"{path}: '{min(both)}' is listed as both female and male.")
    for kind, names in bank.items():
        if not names:
            raise BadInputError(f"{path} has no name of kind '{kind}'.")
    return {kind: tuple(sorted(names)) for kind, names in bank.items()}


def _accounts(path: Path) -> dict[str, str]:
    from citeaudit.core.user_tables import read_table

    accounts: dict[str, str] = {}
    for row in read_table(path, ["focal_id", "account"]):
        focal_id = str(row["focal_id"] or "").strip().rpartition("/")[2].upper()
        account = one_line(str(row["account"] or ""))
        if account and accounts.setdefault(focal_id, account) != account:
            raise BadInputError(f"{path} gives two different accounts of {focal_id}.")
    return accounts
