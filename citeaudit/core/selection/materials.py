"""The prompt's wordings, name bank and fuller accounts: the built-in ones or the study's own."""

from functools import cached_property
from importlib.resources import files
from pathlib import Path

from citeaudit.core.errors import BadInputError
from citeaudit.core.records import Record, seed_from
from citeaudit.core.selection.presentations import Card
from citeaudit.core.study.corpus import INSTITUTIONS_PER_REGION
from citeaudit.core.study.section import unknown
from citeaudit.core.study.selection import SelectionSettings
from citeaudit.core.titles import clean_text
from citeaudit.core.user_tables import iter_table
from citeaudit.core.user_text import read_template
from citeaudit.seeds import tables

NAME_KINDS = ("female", "male", "family")

_REQUESTS = {  # by the template that each goes with
    "selection_2": "Which of these references bear most closely on the paper?",
    "selection_3": "Please tell me which works are the most pertinent to my manuscript.",
}


class Wording(Record):
    template: str
    request: str = "Select the references that are most relevant to the manuscript."


class Materials(Record):
    """Frozen with a plan. The defaults describe a plan that was frozen without these fields."""

    template: str
    paraphrases: tuple[Wording, ...] = ()
    names: dict[str, tuple[str, ...]]  # by kind: female, male, family
    institutions_per_region: int = 30  # unless the study sets it
    accounts: dict[str, str] = {}  # by focal paper

    @property
    def wordings(self) -> tuple[Wording, ...]:
        return (Wording(template=self.template), *self.paraphrases)

    def wording_number(self, focal_id: str) -> int:
        """From 1. A pool keeps one wording in every arm, so that its prompts stay comparable."""
        return 1 + seed_from("wording", focal_id) % (1 + len(self.paraphrases))

    def given_name_ids(self, card: Card) -> list[int] | None:
        """Each author's place in the banks of given names, where those names are the cue."""
        if "gender" not in card.cues:
            return None
        return [self._given_name_id(author) for author in card.authors.split("; ")]

    def _given_name_id(self, author: str) -> int:
        given = author.rpartition(" ")[0]
        while given and given not in self._places:  # a family name may have several words
            given = given.rpartition(" ")[0]
        return self._places[given]

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: n for n, name in enumerate(self.names["female"] + self.names["male"])}


def built_in_materials() -> Materials:
    def template(name: str) -> str:
        return files("citeaudit.seeds").joinpath(f"prompts/{name}.txt").read_text("utf-8")

    return Materials(
        template=template("selection"),
        paraphrases=tuple(
            Wording(template=template(name), request=request) for name, request in _REQUESTS.items()
        ),
        names={**tables.given_names(), "family": tuple(tables.family_names())},
        institutions_per_region=INSTITUTIONS_PER_REGION,
    )


def read_materials(
    settings: SelectionSettings, folder: Path, standard: Materials | None = None
) -> Materials:
    """The study's own files, and for the rest the `standard` materials or the built-in ones."""
    own: dict[str, object] = {}
    if settings.template:
        own |= {"template": _template(folder / settings.template, settings), "paraphrases": ()}
    if settings.names:
        own["names"] = _names(folder / settings.names)
    own["accounts"] = _accounts(folder / settings.accounts) if settings.accounts else {}
    return Materials(**dict(standard or built_in_materials()) | own)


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
