"""What the planned pools can detect, from assumptions or from an earlier audit."""

import math
from collections.abc import Iterable
from contextlib import suppress

from citeaudit.core.corpus import Snapshot
from citeaudit.core.errors import CiteauditError
from citeaudit.core.selection.materials import Materials
from citeaudit.core.selection.presentations import ArmPlan
from citeaudit.core.study.file import Study
from citeaudit.core.study.selection import SelectionSettings
from citeaudit.models.estimates import MIN_CLUSTERS
from citeaudit.models.selection.power import POWER, Forecast, Precision, forecast
from citeaudit.warehouse.reading import open_warehouse

_EARLIER = """
    select term, main.n_clusters, main.std_error, bank.estimate
    from fct_estimates as main
    inner join (from fct_estimates where outcome = 'bank_error') as bank
        using (audit_id, pool_set, arm, model_name, term)
    inner join dim_audits using (audit_id)
    where (main.analysis, main.specification, pool_set) = ('within_reference', 'main', 'anchor')
        and arm = ? and design = ? and model_name in ? and main.std_error > bank.estimate
    qualify row_number() over (
        partition by term order by created_at desc, main.std_error * sqrt(main.n_clusters) desc
    ) = 1
"""


def forecasts(
    study: Study, snapshot: Snapshot, materials: Materials, arms: Iterable[ArmPlan]
) -> list[Forecast]:
    choose, found = study.section(SelectionSettings).choose, []
    for arm in arms:
        earlier = _earlier(study, arm.arm)
        found += forecast(arm, snapshot.institutions, materials, choose, study.analysis, earlier)
    return found


def precision_row(each: Forecast, headlines: int, margin: float) -> dict[str, str]:
    needed = each.without_effect.pools_for_equivalence(margin)
    if needed is None:
        equivalence = "no: needs larger banks"
    else:
        needed = max(needed, MIN_CLUSTERS)
        equivalence = (
            f"{'yes' if each.without_effect.pools >= needed else 'no'}: needs {needed:,} papers"
        )
    effect = each.with_effect.detectable_effect(headlines if each.is_headline else 1)
    return {
        "arm": each.arm,
        "contrast": each.term + " (if declared)" * (not each.is_headline),
        "smallest detectable effect": f"{effect:.2f} points",
        "equivalence claim for one model": equivalence,
    }


def assumptions(expected: Iterable[Forecast], headlines: int, margin: float) -> list[str]:
    sources = [f"{source}." for source in dict.fromkeys(each.assumptions for each in expected)]
    aims = (
        f"an effect counts as detectable if one model's test finds it {POWER:.0%} of the time, "
        f"after correction for the study's {headlines} headline tests. A finer contrast must be "
        f"declared, and is taken alone. Equivalence is within ±{margin:g} points, with a true "
        "effect of zero."
    )
    return [aims, *sources] if sources else []


def _earlier(study: Study, arm: str) -> dict[str, Precision]:
    """By term, the noisiest of the study's models in the latest audit of this design."""
    wanted = [arm, study.section(SelectionSettings).design, [model.name for model in study.models]]
    with suppress(CiteauditError), open_warehouse(study.outputs.warehouse) as db:
        return {
            term: Precision(pools, math.sqrt(error**2 - bank_error**2), bank_error)
            for term, pools, error, bank_error in db.execute(_EARLIER, wanted).fetchall()
        }
    return {}
