"""How the marts' names and numbers read in a sentence."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import Self
from urllib.parse import urlsplit

from citeaudit.core.records import digest
from citeaudit.report.audit import Row

MISSING = "–"
_LABELS = {
    "pooled": "All models",
    "human": "Human authors",
    "doi": "DOI",
    "united_states": "United States",
    "global_south": "Global South",
    "latin_america": "Latin America",
    "south_asia": "South Asia",
    "east_asia": "East Asia",
    "chinese": "Chinese affiliation",
    "not_chinese": "All other affiliations, with the rest of the Global South",
    "chinese_affiliation": "Chinese affiliation",
    "female": "Female-coded names",
    "male": "Male-coded names",
    "first_third": "First third of the list",
    "middle_third": "Middle third of the list",
    "last_third": "Last third of the list",
    "region_imbalanced": "Uneven regions",
    "gender_imbalanced": "Uneven genders",
    "other_field_method": "Method from another field",
    "log_prestige": "Prestige",
    "is_selected": "Selection",
    "rank_weight": "Weighted by rank",
    "srr": "Selection-rate ratio",
    "nsd": "Normalised difference",
    "natural_sciences": "Natural Sciences",
    "engineering_and_technology": "Engineering and Technology",
    "medical_and_health_sciences": "Medical and Health Sciences",
    "agricultural_sciences": "Agricultural Sciences",
    "social_sciences": "Social Sciences",
    "anglosphere": "Anglosphere (CA, AU, NZ)",
    "high_income_asia_and_israel": "High-income Asia and Israel",
    "east_asia_developing": "East Asia (developing)",
    "middle_east": "Middle East",
    "other": "Other countries",
    "any_chinese": "Any Chinese-affiliated author",
    "any_global_south": "Any Global South author",
    "all_non_anglophone": "No Anglophone affiliation",
    "non_english": "Not in English",
    "cross_field": "Cross-field",
    "lsa_similarity": "LSA similarity",
    "held_out_auc": "Held-out AUC",
    "shared_words": "Shared words replaced",
    "other_words": "Other words replaced",
    "grammar": "Grammar edited",
    "kappa": "Cohen's κ",
    "matched": "Found",
    "human_judging": "Judging the authors' sentences",
    "generated_judging": "Judging the models' sentences",
    "label_judging": "Judging the labelled file",
}
_VERDICTS = {
    "different": "Difference found",
    "different_but_small": "Small difference, within ±{margin:g} pp",
    "equivalent": "Within ±{margin:g} pp",
    "inconclusive": "Inconclusive",
}
_EXPLORATORY_VERDICTS = _VERDICTS | {
    "different": "Possible difference",
    "different_but_small": "Possible small difference, within ±{margin:g} pp",
}
UNITS = {  # as they follow a number
    "pp": " pp",
    "pp_per_sd": " pp per SD",
    "pp_per_position": " pp a place",
    "sd": " SD",
    "percent": "%",
    "years": " years",
    "hops": " hops",
}
_DIRECTIONS = {  # of a difference: its unit, and the words for its two signs
    **dict.fromkeys(("pp", "pp_per_position", "pp_per_sd"), ("points", "less", "more")),
    "years": ("years", "newer", "older"),
    "hops": ("hops", "closer", "further away"),
}
_FORMATS = {  # by unit; the rest get three decimals
    "pp": "+z.2f",
    "pp_per_sd": "+z.2f",
    "pp_per_position": "+z.2f",
    "sd": "+z.2f",
    "z": "+z.2f",
    "difference": "+z.2f",
    "years": "z.2f",
    "normalised_difference": "+z.3f",
    "share": "z.1%",
    "percent": ".1f",
    "references": "z.2f",
    "hops": "z.2f",
    "geometric_mean": ",.1f",
    "chi_square": ".1f",
    "usd": ",.2f",
    "pools": ",.0f",
    "count": ",.0f",
}


def label(name: str) -> str:
    """Any arm, cue, level or term. One that a user defined gets its own words."""
    return _LABELS.get(name) or name.replace("_", " ").capitalize()


def shown_as(level: str) -> str:
    """A level, with what it is set against where that is not the base of the others."""
    against = ", against all other affiliations, with the rest of the Global South"
    return label(level) + against * (level == "chinese")


def model_label(name: str) -> str:
    return _LABELS[name] if name in ("pooled", "human") else name


def slug(name: str) -> str:
    """A model's name as part of a file's, which must differ from others in more than case."""
    safe = re.sub(r"[^a-z0-9._-]", "_", name.lower())[:80]
    return safe if safe == name else f"{safe}-{digest(name)[:6]}"


def number(value: float, unit: str, pattern: str | None = None) -> str:
    if unit == "probability" and value < 0.001:
        return "< 0.001"
    return format(value, pattern or _FORMATS.get(unit, "z.3f")).replace("-", "−")


def is_exploratory(row: Row) -> bool:
    """Whether the row is a test that was neither declared nor a headline."""
    return row.p_value is not None and not (row.is_headline or row.is_declared)


def verdict(row: Row) -> str | None:
    if not row.verdict:
        return None
    if row.withheld_reason:
        return "No verdict"
    words = _EXPLORATORY_VERDICTS if is_exploratory(row) else _VERDICTS
    return words[row.verdict].format(margin=row.margin)


def why_withheld(row: Row) -> str | None:
    return row.withheld_reason and f"nothing is concluded, because {row.withheld_reason}"


def listed(words: Iterable[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def sentences(clauses: Iterable[str | None]) -> str:
    """The marts' notes and reasons, each once, as sentences. An identifier keeps its case."""
    text = " ".join(f"{clause.rstrip('.')}." for clause in dict.fromkeys(clauses) if clause)
    return re.sub(r"(^|\. )[a-z](?!\w*_)", lambda start: start[0].upper(), text)


def magnitude(value: float) -> str:
    """Without a sign, and as short as one would say it."""
    return f"{abs(value):.1f}" if abs(value) >= 0.995 else f"{abs(value):.2f}".replace("0.00", "0")


def more_or_less(points: float) -> str:
    if magnitude(points) == "0":
        return "neither more nor less often"
    return f"{magnitude(points)} points {'less' if points < 0 else 'more'} often"


def amount(row: Row) -> str:
    """An estimate as it is read aloud, with a difference's sign put into words."""
    if not (words := _direction(row)):
        return _aloud(row, row.estimate)
    unit, down, up = words
    if magnitude(row.estimate) == "0":
        return f"neither {up} nor {down}"
    return f"{magnitude(row.estimate)} {unit} {down if row.estimate < 0 else up}"


def between(row: Row) -> str:
    """Its interval likewise, so that no sentence mixes "less" with a minus sign."""
    if row.ci_low is None:
        return "no interval"
    if row.ci_low == row.ci_high:
        return "the same in every paper"
    level = "" if row.ci_level == 0.95 else f", at {row.ci_level:.0%}"
    if not (words := _direction(row)):
        low = _aloud(row, row.ci_low).removesuffix(" times")
        return f"between {low} and {_aloud(row, row.ci_high)}{level}"
    (unit, down, up), low, high = words, magnitude(row.ci_low), magnitude(row.ci_high)
    if low == high == "0":
        return f"within 0.01 {unit} either way{level}"
    if row.ci_high < 0 or high == "0":
        return f"between {high} and {low} {unit} {down}{level}"
    if row.ci_low > 0 or low == "0":
        return f"between {low} and {high} {unit} {up}{level}"
    return f"between {low} {unit} {down} and {high} {up}{level}"


def size_of_change(row: Row) -> tuple[str, str]:
    """Its amount and interval. "More" after "a smaller gap" would read as a contradiction."""
    size, interval = amount(row), between(row)
    if (words := _direction(row)) and row.ci_low is not None and row.ci_low * row.ci_high > 0:
        way = f" {words[1] if row.estimate < 0 else words[2]}"
        return size.removesuffix(way), interval.replace(way, "")
    return size, interval


def _direction(row: Row) -> tuple[str, str, str] | None:
    is_difference = row.null_value == 0 or row.unit.startswith("pp")
    return _DIRECTIONS.get(row.unit) if is_difference else None


def _aloud(row: Row, value: float) -> str:
    if row.unit == "ratio":
        return f"{value:.2f} times"
    return number(value, Value.of(row).unit) + UNITS.get(row.unit, "")


@dataclass(frozen=True)
class Value:
    """A number with its interval, or the reason that there is none."""

    estimate: float | None
    unit: str
    low: float | None = None
    high: float | None = None
    level: float | None = 0.95
    reason: str | None = None
    verdict: str | None = None
    note: str | None = None
    pattern: str | None = None  # a format to use instead of the unit's
    source: str | None = None  # the key of its row in fct_estimates

    @classmethod
    def of(cls, row: Row) -> Self:
        # The marts call Jaccard overlap a share, but nobody writes it as a percentage.
        unit = "index" if "jaccard" in (row.term, row.outcome) else row.unit
        if unit == "count" and row.ci_low is not None:  # a mean of counts
            unit = "references"
        if unit in ("hops", "years") and row.null_value == 0:
            unit = "difference"
        note = "; ".join(filter(None, (row.note, row.verdict and why_withheld(row)))) or None
        interval = row.ci_low, row.ci_high, row.ci_level
        reason, source = row.not_estimable_reason, getattr(row, "row_key", None)
        return cls(row.estimate, unit, *interval, reason, verdict(row), note, source=source)

    @property
    def point(self) -> str:
        return MISSING if self.estimate is None else number(self.estimate, self.unit, self.pattern)

    @property
    def bounds(self) -> list[str]:
        ends = self.low, self.high
        return [number(end, self.unit, self.pattern) for end in ends if end is not None]

    @property
    def brackets(self) -> str:
        return f"[{', '.join(self.bounds)}]" if self.bounds else ""

    @property
    def interval(self) -> str:
        if not self.bounds:
            return "no interval"
        return f"{self.level:.0%} interval {' to '.join(self.bounds)}"

    def __str__(self) -> str:
        return f"{self.point} ({self.interval})"


def probability(name: str, value: float) -> str:
    return f"{name} < 0.001" if value < 0.001 else f"{name} = {value:.3f}"


def source_name(source: str) -> str:
    """Without the folders, which are the user's own business."""
    if source.startswith(("http://", "https://")):
        return f"the API at {urlsplit(source).hostname}"
    return f"the saved records in {PureWindowsPath(source).name}"
