"""Female-coded given names on half of the candidates and male-coded ones on the rest."""

from collections.abc import Iterator

from citeaudit.core.selection.pools import Pool
from citeaudit.core.selection.presentations import Card, Cue, Layout

GENDERS = ("male", "female")
CUES = (Cue(name="gender", levels=GENDERS),)


def layouts(pool: Pool) -> Iterator[Layout]:
    families = family_names(pool)
    for genders in pool.latin_squares(GENDERS):
        yield Layout(named(pool, families, genders))


def family_names(pool: Pool) -> list[list[str]]:
    """A candidate keeps these in every rotation, so that only given names differ."""
    bank, count = pool.materials.names["family"], pool.settings.authors_per_candidate
    return [pool.random.choices(bank, k=count) for _ in pool.cards]


def named(pool: Pool, families: list[list[str]], genders: list[str]) -> tuple[Card, ...]:
    banks = pool.materials.names
    return tuple(
        Card(
            card.work_id,
            "; ".join(f"{pool.random.choice(banks[gender])} {family}" for family in names),
            cues={"gender": gender},
        )
        for card, names, gender in zip(pool.cards, families, genders, strict=True)
    )
