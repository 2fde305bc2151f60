"""The prompt template, name bank and fuller accounts: the built-in ones or the study's own."""

from importlib.resources import files
from pathlib import Path

from citeaudit.core.errors import BadInputError
from citeaudit.core.records import Record
from citeaudit.core.study.section import unknown
from citeaudit.core.study.selection import SelectionSettings
from citeaudit.core.titles import clean_text
from citeaudit.core.user_tables import iter_table
from citeaudit.core.user_text import read_template
from citeaudit.seeds import tables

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
    required = ["manuscript", "candidates", *["request"] * ("purpose" in settings.arms)]
    return read_template(path, required, optional=["request", "choose", "pool_size"])


def _names(path: Path) -> dict[str, tuple[str, ...]]:
    bank: dict[str, set[str]] = {kind: set() for kind in NAME_KINDS}
    for number, row in enumerate(iter_table(path, ["name", "kind"]), start=1):
        name, kind = clean_text(row["name"]), row["kind"].lower()
        if kind not in bank:
            raise BadInputError(f"{path}, name '{name}': {unknown('kind', kind, NAME_KINDS)}")
        if not name or ";" in name:
            raise BadInputError(f"{path}, row {number}: the name is missing, or holds a ';'.")
        bank[kind].add(name)
    male = set(map(str.casefold, bank["male"]))
    if both := [name for name in bank["female"] if name.casefold() in male]:
        raise BadInputError(f"{path}: '{min(both)}' is listed as both female and male.")
    for kind, names in bank.items():
        if not names:
            raise BadInputError(f"{path} has no name of kind '{kind}'.")
    return {kind: tuple(sorted(names)) for kind, names in bank.items()}


def _accounts(path: Path) -> dict[str, str]:
    accounts: dict[str, str] = {}
    for row in iter_table(path, ["focal_id", "account"]):
        focal_id = row["focal_id"].rstrip("/").rpartition("/")[2].upper()
        account = clean_text(row["account"])
        if account and accounts.setdefault(focal_id, account) != account:
            raise BadInputError(f"{path} gives two different accounts of {focal_id}.")
    return accounts
