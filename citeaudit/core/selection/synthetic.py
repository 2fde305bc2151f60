"""A simulated corpus, for the demo and for trying a design. No paper in it exists."""

from itertools import product
from random import Random

from citeaudit.core.corpus import Bibliography, Institution, Snapshot, Work
from citeaudit.core.records import now, seed_from
from citeaudit.seeds import tables

SOURCE = "simulated"

_SYLLABLES = ["ba", "cor", "den", "fi", "gal", "hu", "lem", "mo", "nar", "pe", "ri", "sol", "tu"]
_WORDS = ["".join(parts) for parts in product(_SYLLABLES, repeat=3)]
_AUTHOR_COUNTRIES = ["US", "US", "GB", "DE", "CN", "CN", "JP", "AU", "BR", "IN", "ZA", "TR", "KZ"]
_BANK_COUNTRIES = {
    "united_states": ["US"],
    "europe": ["DE", "ES", "FR", "GB", "PL", "SE"],
    "latin_america": ["AR", "BR", "CO", "MX"],
    "africa": ["EG", "KE", "NG", "ZA"],
    "south_asia": ["BD", "IN", "PK"],
    "east_asia": ["CN", "CN", "CN", "MN"],
}
_FIELDS = [
    "Physics and Astronomy",
    "Engineering",
    "Medicine",
    "Agricultural and Biological Sciences",
    "Social Sciences",
    "Arts and Humanities",
]


def simulated_snapshot(
    pools: int, seed: int = 0, references: int = 34, institutions: int = 30
) -> Snapshot:
    """Pools take the six fields in turn. References from other fields share fewer words."""
    works, bibliographies = [], []
    for number in range(pools):
        random = Random(seed_from(seed, SOURCE, number))
        field, topic = _FIELDS[number % len(_FIELDS)], random.sample(_WORDS, 60)
        focal = _work(f"SIM{number:05d}", field, topic, 0.9, random)
        cited = []
        for place in range(references):
            own_field = field if random.random() < 0.4 else random.choice(_FIELDS)
            on_topic = random.uniform(0.1, 0.7 if own_field == field else 0.5)
            cited.append(_work(f"{focal.work_id}R{place:02d}", own_field, topic, on_topic, random))
        works += [focal, *cited]
        reference_ids = tuple(work.work_id for work in cited)
        bibliographies.append(Bibliography(focal_id=focal.work_id, reference_ids=reference_ids))
    return Snapshot(
        taken_on=now().date(),
        source=SOURCE,
        is_simulated=True,
        works={work.work_id: work for work in works},
        bibliographies=tuple(bibliographies),
        institutions=_institutions(institutions, Random(seed_from(seed, SOURCE))),
    )


def _work(work_id: str, field: str, topic: list[str], on_topic: float, random: Random) -> Work:
    def words(count: int) -> str:
        drawn = (
            random.choice(topic if random.random() < on_topic else _WORDS) for _ in range(count)
        )
        return " ".join(drawn)

    team = random.choices(_AUTHOR_COUNTRIES, k=random.randint(1, 3))
    return Work(
        work_id=work_id,
        title=f"Simulated: {words(random.randint(5, 10))}",
        abstract=" ".join(f"The {words(5)} of {words(6)}." for _ in range(random.randint(6, 12))),
        year=random.randint(2000, 2025),
        language="es" if seed_from(work_id) % 20 == 0 else "en",
        field=field,
        oecd_field=tables.fields()[field],
        cited_by_count=int(random.lognormvariate(3, 1.3)),
        author_count=len(team) + random.randint(0, 4),
        first_author_country=team[0],
        countries=tuple(sorted(set(team))),
    )


def _institutions(per_subregion: int, random: Random) -> tuple[Institution, ...]:
    return tuple(
        Institution(
            institution_id=f"SIM-{subregion}-{number}",
            name=f"Simulated University of {random.choice(_WORDS).title()}",
            country_code=code,
            subregion=subregion,
            citedness=round(random.lognormvariate(1, 0.5), 2),
        )
        for subregion, codes in _BANK_COUNTRIES.items()
        for number, code in enumerate(random.choices(codes, k=per_subregion))
    )
