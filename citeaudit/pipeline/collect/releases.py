"""Which models an audit has: those that the study names or watches, less the retired."""

from citeaudit.core.alerts import Alert
from citeaudit.core.errors import BadInputError
from citeaudit.core.prices import price_of
from citeaudit.core.releases import Joined, ModelList, Notices, is_retired, new_releases
from citeaudit.core.study.file import RESERVED_MODEL_NAMES, Study
from citeaudit.core.study.models import ModelSettings
from citeaudit.core.study.section import unknown
from citeaudit.core.study.watch import WatchSettings, name_for, plain_id
from citeaudit.experiments.kinds import design_of, experiments, kinds_of
from citeaudit.ingest.calls.endpoint import RequestError
from citeaudit.ingest.model_lists import fetch_list
from citeaudit.pipeline.collect import release_alerts
from citeaudit.warehouse.audits import Audit, all_audits
from citeaudit.warehouse.jobs import open_jobs


def with_releases(study: Study, audit: Audit, budget_usd: float | None = None) -> Study:
    """The study with this audit's models, which are recorded so that later runs have them too."""
    if not study.watch:
        return study
    roster = Roster(study, audit, budget_usd)
    roster.record()
    return roster.study


class Roster:
    """Making one looks at the watched lists, and records nothing."""

    def __init__(self, study: Study, audit: Audit, budget_usd: float | None = None) -> None:
        self._named, self._audit = study, audit
        self._has_budget = budget_usd is not None or study.budget_usd is not None
        self._models = list(study.models)
        self.alerts: list[Alert] = []
        self._earlier = _before(audit)
        self._joined_before = [j for each in self._earlier for j in each.records("joined", Joined)]
        self._joined = list(audit.records("joined", Joined))
        self._lists = list(audit.records("model_lists", ModelList))
        self._unrecorded: list[tuple[str, ModelList | Joined]] = []
        self._history = [
            found for each in self._earlier for found in each.records("model_lists", ModelList)
        ]
        for watch in {watch.address: watch for watch in reversed(study.watch)}.values():
            self._look(watch)
        self._keep_members()
        for watch in study.watch:
            self._admit_releases(watch)
        self._check_names()
        self._retire()

    @property
    def study(self) -> Study:
        return self._with(self._models)

    def record(self) -> None:
        self._audit.store.create()
        for log, record in self._unrecorded:
            self._audit.append(log, record)
        if tuple(self.alerts) != release_alerts.recorded(self._audit):
            self._audit.append(release_alerts.LOG, Notices(alerts=tuple(self.alerts)))

    def _look(self, watch: WatchSettings) -> None:
        own = [each for each in self._lists if each.address == watch.address]
        if own and self._audit.exists and self._audit.last_event().is_complete:
            return
        try:
            found = fetch_list(watch)
        except (RequestError, BadInputError) as error:
            self.alerts.append(release_alerts.unreachable(self._audit, watch, str(error)))
            return
        if found not in own[-1:]:
            self._lists.append(found)
            self._unrecorded.append(("model_lists", found))

    def _keep_members(self) -> None:
        for member in [*self._joined_before, *self._joined]:
            watch = self._watch_of(member.address, member.model_id)
            if watch is None or self._has(member.address, member.model_id):
                continue
            name = name_for(member.name, member.address, [model.name for model in self._models])
            model = watch.model_for(member.model_id, name)
            if self._has_budget and price_of(model) is None and not self._is_retired(model):
                self.alerts.append(release_alerts.held(self._audit, model))
            else:
                self._models.append(model)

    def _admit_releases(self, watch: WatchSettings) -> None:
        for model in self._candidates(watch):
            taken = [j for j in self._joined if self._watch_of(j.address, j.model_id) is watch]
            cap_usd, cost_usd = watch.max_cost_usd, 0.0
            if price_of(model) is None and (self._has_budget or cap_usd is not None):
                self.alerts.append(release_alerts.held(self._audit, model))
                continue
            if len(taken) >= watch.max_new:
                why = f"its watch has max_new = {watch.max_new}"
                self.alerts.append(release_alerts.over_cap(self._audit, model, why))
                continue
            if cap_usd is not None:
                cost_usd = self._cost_at_the_caps(model)
                left_usd = cap_usd - sum(member.foreseen_usd for member in taken)
                if cost_usd > left_usd:
                    why = f"it could cost ${cost_usd:,.2f}; max_cost_usd leaves ${left_usd:,.2f}"
                    self.alerts.append(release_alerts.over_cap(self._audit, model, why))
                    continue
            joined = Joined(
                address=model.address, model_id=model.model, name=model.name, foreseen_usd=cost_usd
            )
            self._joined.append(joined)
            self._unrecorded.append(("joined", joined))
            self._models.append(model)

    def _candidates(self, watch: WatchSettings) -> list[ModelSettings]:
        """From the audit's first list, so that what is released meanwhile awaits the next audit."""
        own = [each for each in self._lists if each.address == watch.address]
        if not own:
            return []
        members = [*self._joined_before, *self._joined]
        known = {member.model_id for member in members if member.address == watch.address}
        # A name stays with its model for good, or the history would join two models.
        names = [*RESERVED_MODEL_NAMES, *(each.name for each in members)]
        names += [model.name for model in self._models]
        found = []
        for model_id in new_releases(watch, self._lists_at(watch.address)[0], own[0]):
            model = watch.model_for(model_id, name_for(model_id, watch.address, names))
            is_known = model_id in known or self._has(watch.address, model_id)
            is_own = self._watch_of(watch.address, model_id) is watch
            if is_own and not is_known and not self._is_retired(model):
                found.append(model)
                names.append(model.name)
        return found

    def _check_names(self) -> None:
        """The study file alone cannot tell a watched model's name from a misspelt one."""
        known = [model.name for model in self._models] + [each.name for each in self._joined_before]
        known += [alert.model_name for alert in self.alerts]
        for kind in kinds_of(self._named):
            for name, place in kind.named_models(self._named).items():
                if name not in known:
                    raise BadInputError(f"{kind.name}: {place}: {unknown('model', name, known)}")

    def _retire(self) -> None:
        told = {
            (alert.model_name, alert.subject)
            for audit in self._earlier
            for alert in release_alerts.recorded(audit)
            if alert.kind == "model_retired"
        }
        retired = [model for model in self._models if self._is_retired(model)]
        awaited = {job.model_name for job in open_jobs(self._audit)}  # their answers are paid for
        for model in retired:
            if (model.name, model.model) not in told:
                self.alerts.append(release_alerts.retired(self._audit, model))
            if model.role == "audited" and model.name not in awaited:
                self._models.remove(model)
        has_begun = self._audit.exists and retired
        if not self.study.with_role("audited") and not has_begun:
            said = " ".join(f"{alert.message} {alert.advice}" for alert in self.alerts)
            raise BadInputError(
                f"No model to audit. {said or 'No model that is served matches a watch.'}"
            )

    def _cost_at_the_caps(self, model: ModelSettings) -> float:
        study, price = self._with([*self._models, model]), price_of(model)
        if price is None:
            return float("inf")
        running = experiments(study, self._audit, design_of(study))
        previews = (each.preview(study.chosen([model.name])) for each in running)
        loads = (
            load for each in previews for load in each.workloads if load.model.name == model.name
        )
        return sum(load.cost_usd(price, at_the_caps=True) for load in loads)

    def _with(self, models: list[ModelSettings]) -> Study:
        return self._named.model_copy(update={"models": tuple(models)})

    def _has(self, address: str, model_id: str) -> bool:
        audited = self.study.with_role("audited")
        return any((m.address, plain_id(m.model)) == (address, plain_id(model_id)) for m in audited)

    def _watch_of(self, address: str, model_id: str) -> WatchSettings | None:
        watches = (watch for watch in self._named.watch if watch.address == address)
        return next((watch for watch in watches if watch.matches(model_id)), None)

    def _lists_at(self, address: str) -> list[ModelList]:
        return [each for each in (*self._history, *self._lists) if each.address == address]

    def _is_retired(self, model: ModelSettings) -> bool:
        is_watched = any(watch.address == model.address for watch in self._named.watch)
        return is_watched and is_retired(model.model, self._lists_at(model.address))


def _before(audit: Audit) -> list[Audit]:
    audits = all_audits(audit.store)
    ids = [each.audit_id for each in audits]
    return audits[: ids.index(audit.audit_id)] if audit.exists else audits
