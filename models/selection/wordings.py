"""Whether an effect hangs on the wording of the prompt. Each pool is asked in one wording."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from citeaudit.models.estimates import Estimate
from citeaudit.models.results import Result, clustered, not_estimable, too_few
from citeaudit.models.selection.arms import Design
from citeaudit.models.selection.caveats import FEW_POOLS
from citeaudit.models.selection.effects import Effect

MIN_POOLS = 5  # under each wording; with fewer, Welch's test rejects too often


def by_wording(row: Estimate, effect: Effect, design: Design) -> Iterator[Estimate]:
    """The mean of the pools' own effects under each wording, and a test that these are equal."""
    wording = design.pools["wording"].to_numpy()
    numbers = np.unique(wording)
    overall = row.result.estimate
    if len(numbers) < 2 or overall is None or effect.influence is None or effect.share is None:
        return
    has_estimate = effect.share > 1e-9
    own = effect.influence[has_estimate] / effect.share[has_estimate] + overall
    groups = [own[wording[has_estimate] == number] for number in numbers]
    note = FEW_POOLS if FEW_POOLS in (row.note or "") else None
    row = replace(row, analysis="wording_effect", is_headline=False, note=note)
    results = []
    for number, values in zip(numbers, groups, strict=True):
        pools = len(values)
        result = too_few(pools, pools) or clustered(
            values.mean(), values.std(ddof=1) / pools**0.5, pools, pools
        )
        results.append(result)
        yield replace(row, subgroup=f"wording_{number}", result=effect.bank_error.added_to(result))
    # All wordings draw on the same names, so tastes for names cancel between them.
    yield replace(row, analysis="wording_differences", unit="f", result=_welch_test(results))


def _welch_test(results: list[Result]) -> Result:
    from statsmodels.stats.oneway import anova_generic  # `plan` should not wait for it

    pools = np.array([result.n_clusters for result in results])
    counts = int(pools.sum()), int(pools.sum())
    if pools.min() < MIN_POOLS or not all(result.std_error for result in results):
        return not_estimable(f"each wording needs {MIN_POOLS} pools whose effects differ", *counts)
    means, errors = np.array([(result.estimate, result.std_error) for result in results]).T
    test = anova_generic(means, errors**2 * pools, pools, use_var="unequal")
    return Result(
        estimate=float(test.statistic),
        p_value=float(test.pvalue),
        n_observations=counts[0],
        n_clusters=counts[1],
    )
