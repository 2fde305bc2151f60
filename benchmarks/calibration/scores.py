"""How often a world's audits were wrong, beside how often they found what was planted."""

import math
from collections.abc import Iterator

import pandas as pd
from scipy.stats import binom

from benchmarks.calibration.worlds import World
from benchmarks.figures import Figure

MAX_FALSE = 0.07  # of a headline test's runs, and of whole reports
MAX_UNCOVERED = 0.07  # of a 95% interval's runs
_CHANCE = 0.001  # that a few runs fail an aim which many runs would meet

_TEST = ["arm", "analysis", "specification", "outcome", "term", "is_headline"]


def by_test(scored: pd.DataFrame) -> pd.DataFrame:
    """Percentages for each test, in which models count alike and their pooled row apart."""
    rows = scored.assign(
        is_pooled=scored["model_name"] == "pooled",
        false=scored["rejects"].where(scored["is_null"]),
        power=scored["rejects"].where(scored["is_planted"]),
        found=scored["is_finding"].where(scored.eval("is_planted & is_headline & is_powered")),
    )
    shares = ["false", "covers", "power", "found", "is_warned"]
    groups = rows.astype(dict.fromkeys(shares, float)).groupby([*_TEST, "is_pooled"])
    return (100 * groups[shares].mean()).assign(bias=groups["error"].mean(), rows=groups.size())


def figures(world: World, scored: pd.DataFrame, allow_for_chance: bool = False) -> Iterator[Figure]:
    """The aims. A row that is wrong but carries the world's warning counts as right.

    An aim that allows for chance is one that so few runs would hardly ever miss by bad luck.
    """
    runs = scored["run"].nunique()

    def most(share: float, is_lenient: bool = allow_for_chance) -> float:
        return 100 * (binom.isf(_CHANCE, runs, share) / runs if is_lenient else share)

    warned = scored["is_warned"]
    excused = scored.assign(
        rejects=scored["rejects"] & ~(warned & scored["is_null"]),
        covers=scored["covers"].mask(warned & scored["covers"].notna(), 1),
    )
    tests = by_test(excused).reset_index()
    headlines = tests[tests["is_headline"]]
    # Exploratory tests are so many that some would miss a strict aim by chance.
    others = (
        tests[~tests["is_headline"]].groupby(["analysis", "outcome"])[["false", "covers"]].mean()
    )
    often, seldom = most(MAX_FALSE, True), 100 - most(MAX_UNCOVERED, True)
    false = scored["is_finding"] & scored["is_null"] & ~warned
    reports = false[scored["is_headline"]].groupby(scored["run"]).any()
    least_covered = 100 - most(MAX_UNCOVERED)
    least_found = None if world.power is None else 100 - most(1 - world.power)
    measured = (
        ("reports with a false finding", 100 * reports.mean(), None, most(MAX_FALSE)),
        ("worst headline test, false rejections", headlines["false"].max(), None, most(MAX_FALSE)),
        ("worst headline interval, coverage", headlines["covers"].min(), least_covered, None),
        ("planted headline effects found, least", headlines["found"].min(), least_found, None),
        ("worst exploratory analysis, false rejections", others["false"].max(), None, often),
        ("worst exploratory analysis, coverage", others["covers"].min(), seldom, None),
        (
            "headlines with the warning",
            100 * warned[scored["is_headline"]].mean() if world.warning else math.nan,
            None,
            None,
        ),
    )
    for what, value, at_least, at_most in measured:
        if not pd.isna(value):
            yield Figure(what, float(value), "%", at_least, at_most)
    if world.power is not None and headlines["found"].isna().all():
        yield Figure("planted headline effects that were tested", 0, "", at_least=1)
