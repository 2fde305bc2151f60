"""Affiliations from the United States, Europe and the Global South, a third of the pool each."""

from collections.abc import Iterator
from itertools import permutations

from citeaudit.core.errors import BadInputError
from citeaudit.core.selection.pools import Pool
from citeaudit.core.selection.presentations import Card, Cue, Layout
from citeaudit.seeds.tables import countries

REGIONS = ("united_states", "europe", "global_south")
SOUTH = ("latin_america", "africa", "south_asia", "east_asia")

CUES = (
    Cue(name="region", levels=REGIONS),
    Cue(
        name="subregion",
        levels=("united_states", "europe", *SOUTH),
        is_rotated=False,
        is_even=False,
    ),
    Cue(
        name="chinese_affiliation",
        levels=("not_chinese", "chinese"),
        is_rotated=False,
        is_even=False,
    ),
)

# The two subregions that the published study showed in each third of the list.
PUBLISHED_SOUTH = (
    ("south_asia", "africa"),
    ("africa", "latin_america"),
    ("latin_america", "east_asia"),
)


def layouts(pool: Pool) -> Iterator[Layout]:
    size = len(pool.cards)
    if pool.settings.design == "published":
        thirds = [3 * position // size for position in range(size)]
        southern = [list(PUBLISHED_SOUTH[third]) for third in thirds]
    else:
        thirds = pool.random_groups(3)
        southern = _mixed_subregions(pool, thirds)
    for regions in permutations(REGIONS):
        subregions = [
            southern[position].pop() if regions[third] == "global_south" else regions[third]
            for position, third in enumerate(thirds)
        ]
        yield Layout(affiliated(pool, subregions))


def southern_subregions(pool: Pool) -> list[str]:
    """Those that the bank can fill, in random order."""
    return pool.shuffled([name for name in SOUTH if name in pool.institutions] or SOUTH)


def _mixed_subregions(pool: Pool, thirds: list[int]) -> list[list[str]]:
    """Each position's two southern subregions, dealt down the list so that none gathers."""
    southern: list[list[str]] = [[] for _ in thirds]
    for third in range(3):
        order = southern_subregions(pool)
        positions = [position for position, group in enumerate(thirds) if group == third]
        for dealt, position in enumerate(positions):
            southern[position] = [order[(dealt + step) % len(order)] for step in (0, 2)]
    return southern


def affiliated(pool: Pool, subregions: list[str]) -> tuple[Card, ...]:
    """The pool's cards, each with an institution. None repeats until its subregion runs out."""
    decks = {}
    for subregion in dict.fromkeys(subregions):
        bank, needed = pool.institutions.get(subregion), subregions.count(subregion)
        if not bank:
            raise BadInputError(
                f"The institution bank has nothing for '{subregion}', which the region arms "
                "need. Give corpus.institutions a file that covers it."
            )
        decks[subregion] = pool.random.sample(bank, min(needed, len(bank))) * needed
    cards = []
    for card, subregion in zip(pool.cards, subregions, strict=True):
        institution = decks[subregion].pop()
        country = countries()[institution.country_code]
        cues = {
            "region": "global_south" if subregion in SOUTH else subregion,
            "subregion": subregion,
            "chinese_affiliation": "chinese" if country.is_chinese else "not_chinese",
        }
        lines = {"Affiliation": f"{institution.name}, {country.name}"}
        cards.append(Card(card.work_id, card.authors, lines, cues, institution.institution_id))
    return tuple(cards)
