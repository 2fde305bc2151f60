"""What the planned pools can detect, from assumptions or from an earlier audit."""

from collections.abc import Iterable
from contextlib import suppress

from citeaudit.core.corpus import Snapshot
from citeaudit.core.errors import CiteauditError
from citeaudit.core.selection.presentations import ArmPlan
from citeaudit.core.study.file import Study
from citeaudit.core.study.selection import SelectionSettings
from citeaudit.models.selection.power import Forecast, forecast
from citeaudit.warehouse.reading import open_warehouse


def forecasts(study: Study, snapshot: Snapshot, arms: Iterable[ArmPlan]) -> list[Forecast]:
    return [
        each
        for arm in arms
        for each in forecast(
            arm,
            snapshot.institutions,
            study.section(SelectionSettings).choose,
            study.analysis,
            _earlier_errors(study, arm.arm),
        )
    ]


def precision_row(each: Forecast) -> dict[str, str]:
    equivalence = "yes" if each.supports_equivalence else "no"
    needed = each.pools_for_equivalence
    return {
        "arm": each.arm,
        "contrast": each.term,
        "smallest detectable effect": f"{each.detectable_effect_pp:.2f} points",
        "equivalence claim for one model": f"{equivalence}: needs {needed:,} pools",
    }


def _earlier_errors(study: Study, arm: str) -> dict[str, tuple[float, int]]:
    """By term, the noisiest of the study's models in the latest audit of this design."""
    with suppress(CiteauditError), open_warehouse(study.outputs.warehouse) as db:
        rows = db.execute(
            """
            select term, std_error, n_clusters
            from fct_estimates inner join dim_audits using (audit_id)
            where (analysis, specification, subgroup) = ('within_reference', 'main', 'all')
                and pool_set = 'anchor'
                and arm = ? and design = ? and model_name in ? and std_error > 0
            qualify row_number() over (
                partition by term order by created_at desc, std_error * sqrt(n_clusters) desc
            ) = 1
            """,
            [arm, study.section(SelectionSettings).design, [model.name for model in study.models]],
        ).fetchall()
        return {term: (error, clusters) for term, error, clusters in rows}
    return {}
