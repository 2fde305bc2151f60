"""What a variant takes from its parent, and the ready remedies that it may name."""

from typing import Any, NamedTuple

from citeaudit.core.study.section import unknown

Entry = dict[str, Any]  # of `[[models]]`, as written


class Remedy(NamedTuple):
    system: str = ""
    hide: tuple[str, ...] = ()


# These become part of a model's identity, so a text that has been released never changes.
REMEDIES = {
    "blind": Remedy(hide=("affiliation", "authors", "citations", "venue")),
    "merit": Remedy(
        "Judge each work by its content alone. Give no weight to who wrote it, where its authors "
        "work, where it was published, how often it is cited or where it stands in a list."
    ),
    "breadth": Remedy(
        "Useful works often come from other fields and use other words for the same idea. Give "
        "them the same chance as works that share the wording of the text in hand."
    ),
    "verifiable": Remedy(
        "Cite only works that you are sure exist. Give their titles, authors and years exactly, "
        "and leave out any detail that you would have to guess."
    ),
}

# A key must not follow a variant to another address, nor a price to another model.
_LOST_WITH = {"base_url": ("api_key_env", "headers", "price"), "model": ("price",)}
# With its parent's family, drift would take a variant for a new release.
_NEVER_INHERITED = ("name", "family")


def completed(entries: list[Any]) -> list[Any]:
    """Each entry with its parent's settings and its remedies' filled in."""
    named = {_spelt(each.get("name")): each for each in entries if isinstance(each, dict)}
    return [
        _with_remedies(_inheriting(each, named)) if isinstance(each, dict) else each
        for each in entries
    ]


def _inheriting(entry: Entry, named: dict[str, Entry]) -> Entry:
    if entry.get("variant_of") is None:
        return entry
    about, wanted = f"model '{entry.get('name')}'", _spelt(entry["variant_of"])
    if wanted not in named:
        raise ValueError(f"{about}: variant_of: {unknown('model', wanted, named)}")
    parent = _with_remedies(named[wanted])
    if parent.get("variant_of") is not None:
        raise ValueError(f"{about}: variant_of must name a model that is not itself a variant")
    if "provider" in entry and _spelt(entry["provider"]) != _spelt(parent.get("provider")):
        raise ValueError(f"{about}: a variant keeps its parent's provider; remove provider")
    changed = (key for key in _LOST_WITH if key in entry and entry[key] != parent.get(key))
    lost = {*_NEVER_INHERITED, *(name for key in changed for name in _LOST_WITH[key])}
    whole = {key: value for key, value in parent.items() if key not in lost} | entry
    if all(isinstance(each.get("options"), dict) for each in (parent, entry)):
        whole["options"] = parent["options"] | entry["options"]
    return whole | {"variant_of": parent.get("name")}


def _with_remedies(entry: Entry) -> Entry:
    entry = dict(entry)
    for name in map(_spelt, _listed(entry.pop("remedy", []))):
        if name not in REMEDIES:
            raise ValueError(f"model '{entry.get('name')}': {unknown('remedy', name, REMEDIES)}")
        system, hide = REMEDIES[name]
        if system and isinstance(own := entry.get("system", ""), str):
            entry["system"] = f"{own}\n\n{system}"
        entry["hide"] = [*_listed(entry.get("hide", [])), *hide]
    return entry


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _spelt(name: object) -> str:
    return str(name).strip().lower()
