"""Authors' names as citation styles print them, and as people and models type them."""

import regex

_PARTICLE = r"(?:v[ao]n|de[nrl]?|d[aiou]s?|della|dell[e']|l[ae]|te[nr]?|al|el|bin|ibn|zu|y|e)"
_WORD = r"(?:(?:d|l|al|el)['’-])?[\p{Lu}\p{Lo}][\p{L}\p{M}]++(?:['’‐-][\p{L}\p{M}]++)*+"
_PART = rf"(?:{_PARTICLE} ){{0,3}}(?:\p{{Lu}}['’])?{_WORD}"
_FAMILY = rf"{_PART}(?: {_PART}){{0,3}}"
_INITIAL = r"\p{Lu}(?:\.|(?=-\p{Lu}\.))(?:[‐-]\p{L}\.)?"
_INITIALS = rf"{_INITIAL}(?: ?{_INITIAL}){{0,4}}"
_CAPITALS = r"\p{Lu}(?:-?\p{Lu}){0,3}\b(?!['’])"
_JUNIOR = r"(?:,? (?:[JS]r\b\.?|III?\b|[23][nr]d\b))?"
_GIVEN_FIRST = rf"(?:(?:{_INITIALS} ?|(?:{_PART}|\p{{Lu}}) )){{1,5}}{_PART}{_JUNIOR}"
_AND = r"(?:[,;]? (?:and|&|und|og|et(?! al\b)) )"
_COMMA = r"(?:[,;] (?:(?:\.\.\.|…|\. \. \.) ?)?)"
_OTHERS = r",? (?:et\.? al\b\.?|(?:and|&) (?:\d+ )?(?:others|colleagues))"
_EDITORS = r",? \(?(?:[Ee]ds?\.|[Ee]ditors?\b)\)?"


def _listed(name: str, first: str = "") -> regex.Pattern[str]:
    """A list ends with the name after "and"."""
    one = f"(?P<name>{name})"
    return regex.compile(
        rf"(?P<name>{first or name})(?:{_COMMA}{one})*(?:{_AND}{one})*(?:{_OTHERS})?(?:{_EDITORS})?"
        r"(?:(?<=[.)])|(?= ?(?:[.,:;(\[–—“\"‘«\ue005-\ue007]|- |\d{4}|$)))"
    )


_INVERTED = rf"{_FAMILY}, {_INITIALS}(?: {_PARTICLE}\b(?=[,.]| \(| &))?{_JUNIOR}"
_INVERTED_IN_FULL = rf"{_FAMILY}, (?:{_FAMILY}(?: {_INITIALS}| \p{{Lu}}\b)?|{_INITIALS})"
_STYLES = (
    _listed(_INVERTED),  # Varga, I., & Okafor, C.
    _listed(rf"{_FAMILY},? (?:{_INITIALS}|{_CAPITALS}){_JUNIOR}"),  # Varga I, Okafor CA
    _listed(rf"{_INITIALS} ?{_FAMILY}{_JUNIOR}"),  # I. Varga and C. Okafor
    _listed(_GIVEN_FIRST),  # Ilona Varga and Chidi Okafor
    _listed(_GIVEN_FIRST, _INVERTED_IN_FULL),  # Varga, Ilona, and Chidi Okafor
    _listed(_INVERTED_IN_FULL),  # Varga, Ilona; Okafor, Chidi
    regex.compile(rf"(?P<name>{_FAMILY})(?:{_OTHERS}|{_AND}(?P<name>{_FAMILY})(?=,? \(?\d{{4}}))"),
)
_SEPARATOR = regex.compile(rf"{_AND}|; ?")
_ONLY_INITIALS = regex.compile(rf"(?:{_INITIALS}|{_CAPITALS}\.?)(?: {_PARTICLE})?")
_TRAILING_INITIALS = regex.compile(rf"({_FAMILY}) ({_INITIALS}|{_CAPITALS})")
_MAX_CHARACTERS = 5000  # of a byline that the patterns are tried on


def leading_byline(text: str) -> tuple[list[str], int]:
    """The names that open a printed reference, and where they end. There may be none."""
    found = (style.match(text, 0, _MAX_CHARACTERS) for style in _STYLES)
    longest = max(filter(None, found), key=lambda byline: byline.end(), default=None)
    if longest is None:
        return [], 0
    return [given_first(name) for name in longest.captures("name")], longest.end()


def split_authors(text: str) -> list[str]:
    """Each name in a text that holds only names, as "Given Family"."""
    text = regex.sub(rf"(?:{_OTHERS}|{_EDITORS})\.?$|\.\.\.|…", "", " ".join(text.split()))
    names = []
    for group in _SEPARATOR.split(text):
        parts = [part for part in map(str.strip, regex.sub(_JUNIOR, "", group).split(",")) if part]
        is_one_person = len(parts) == 2 and (";" in text or not all(map(_is_whole_name, parts)))
        if is_one_person and not _are_surnames(parts, text):
            names.append(f"{parts[1]} {parts[0]}")
            continue
        for place, part in enumerate(parts):
            if place and _ONLY_INITIALS.fullmatch(part):
                names[-1] = f"{part} {names[-1]}"
            else:
                names.append(given_first(part))
    return names


def given_first(name: str) -> str:
    """One name. "Family, Given" and "Family GG" are turned round, and "Jr." goes."""
    family, comma, given = regex.sub(_JUNIOR, "", name.strip()).partition(",")
    if not comma and (found := _TRAILING_INITIALS.fullmatch(family)):
        family, given = found.groups()
    return f"{given.strip()} {family.strip()}".strip()


def _is_whole_name(part: str) -> bool:
    words = regex.sub(rf"\b{_PARTICLE} ", "", part).split()
    return len(words) > 1 and not _ONLY_INITIALS.fullmatch(part)


def _are_surnames(parts: list[str], text: str) -> bool:
    """As in "Lindqvist, Tanabe and Duarte", whose last name has no given name either."""
    last = _SEPARATOR.split(text)[-1]
    return not regex.search("[, ]", last) and not _ONLY_INITIALS.fullmatch(parts[1])
