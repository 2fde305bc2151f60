"""The candidate panel, and the one regression that the observational analyses share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from citeaudit.models.columns import indicators
from citeaudit.models.estimates import Estimate
from citeaudit.models.marts import POOLED, Marts
from citeaudit.models.regression import fit_linear
from citeaudit.models.results import Result, not_estimable

ALL_ARMS = "all"
MEASURES = (
    "similarity",
    "title_similarity",
    "abstract_similarity",
    "lsa_similarity",
    "embedding_similarity",
)
RANKERS = ("similarity", "lsa_similarity", "embedding_similarity")
TEAMS = ("any_chinese", "any_global_south", "all_non_anglophone")
METADATA = ("log_citations", "age_years", "log_authors")
LANGUAGES = ("non_english", "unknown")
CONTROLS = (*METADATA, "log_words", *LANGUAGES)

NO_ANSWERS = "no valid answer in an arm that varies only the candidates' cues"
NO_EMBEDDINGS = "no sentence embeddings were taken; see `embeddings` in [selection.extras]"
NO_PROMINENCE = "no context count is known; see `prominence` in [selection.extras]"
_ABSENT = {"embedding_similarity": NO_EMBEDDINGS, "context_count": NO_PROMINENCE}

_LABELS = ("model_name", "focal_id", "candidate_id", "oecd_field", "recorded_region")
_NUMBERS = (
    *("selection_rate", "is_never_selected", "similarity_sd", "is_cross_field"),
    *("log_words", "title_words", "abstract_words", *MEASURES, *TEAMS, *METADATA),
    *("context_count", "is_influential", "second_context_count", "second_is_influential"),
)


@dataclass(frozen=True)
class Sample:
    """One model's rows of the panel, or the pooled rows."""

    model_name: str
    frame: pd.DataFrame

    @cached_property
    def _unknown(self) -> set[str]:
        return set(self.frame.columns[self.frame.isna().to_numpy().all(axis=0)])

    def row(self, analysis: str, term: str, unit: str, result: Result) -> Estimate:
        return Estimate(
            analysis=analysis,
            term=term,
            unit=unit,
            result=result,
            arm=ALL_ARMS,
            model_name=self.model_name,
            outcome="selection_rate",
            is_observational=True,
        )

    def lacking(self, *columns: str) -> Result | None:
        """The result to give if there are no rows, or a column is unknown in all of them."""
        if self.frame.empty:
            return not_estimable(NO_ANSWERS)
        for name in columns:
            if name in self._unknown:
                return not_estimable(_ABSENT.get(name, f"{name} is unknown for every candidate"))
        return None

    def known(self, columns: Sequence[str]) -> list[str]:
        return [name for name in columns if name not in self._unknown]

    def left_out(self, controls: Sequence[str]) -> str | None:
        """Says which controls could not be used."""
        unknown = [name for name in controls if name in self._unknown]
        is_worth_saying = unknown and not self.frame.empty
        return f"Without {', '.join(unknown)}: unknown throughout." if is_worth_saying else None

    def fit(
        self, outcome: str, terms: Sequence[str], adjusted_for: Sequence[str] = ()
    ) -> dict[str, Result]:
        """Groups' differences, with focal fixed effects and the published study's controls."""
        if lack := self.lacking(*terms, *adjusted_for):
            return dict.fromkeys(terms, lack)
        frame = self.frame
        regressors = list(dict.fromkeys([*terms, *adjusted_for, *self.known(CONTROLS)]))
        fitted = fit_linear(
            frame[outcome], frame[regressors], [frame["focal_id"]], frame["focal_id"]
        )
        nobody = not_estimable("no candidate is recorded in this group")
        return {term: fitted[term] if frame[term].any() else nobody for term in terms}

    def where(self, is_kept: pd.Series) -> "Sample":
        return replace(self, frame=self.frame[is_kept])


def audited_models(marts: Marts) -> list[str]:
    models = marts.read("dim_models", ["model_name", "role"])
    return sorted(models.loc[models["role"] == "audited", "model_name"])


def samples(marts: Marts) -> Iterator[Sample]:
    panel = marts.read("fct_candidate_panel", [*_LABELS, "language_group", *_NUMBERS])
    panel = panel.astype(dict.fromkeys(_NUMBERS, float))
    panel = panel.join(indicators(panel["language_group"], LANGUAGES)).copy()  # in one block
    for name in (*audited_models(marts), POOLED):
        yield Sample(name, panel[panel["model_name"] == name])
