"""Which models an audit has: those that the study names or watches, less the retired."""

from collections import defaultdict
from contextlib import suppress

from citeaudit.core.alerts import Alert
from citeaudit.core.errors import BadInputError, CiteauditError
from citeaudit.core.prices import FREE, may_cost_money, price_of
from citeaudit.core.releases import Joined, ModelList, Notices, is_retired, new_releases
from citeaudit.core.study.file import RESERVED_MODEL_NAMES, Study
from citeaudit.core.study.models import ModelSettings
from citeaudit.core.study.section import unknown
from citeaudit.core.study.watch import WatchSettings, name_for, plain_id
from citeaudit.experiments.kind import Workload
from citeaudit.experiments.kinds import design_of, experiments, kinds_of
from citeaudit.ingest.calls.endpoint import RequestError
from citeaudit.ingest.model_lists import fetch_list
from citeaudit.pipeline.collect import release_alerts
from citeaudit.pipeline.collect.caps import default_cap
from citeaudit.warehouse.audits import Audit, all_audits
from citeaudit.warehouse.bill import Bill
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
        self._budget_usd = study.budget_usd if budget_usd is None else budget_usd
        self._has_budget = self._budget_usd is not None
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
        self._models = self._latest(self._models)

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
            if cost := self._does_not_fit(model):
                self.alerts.append(release_alerts.over_cap(self._audit, model, cost))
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

    def _latest(self, models: list[ModelSettings]) -> list[ModelSettings]:
        """Without the watched models that `keep_latest` lets go."""
        age = [
            each.name
            for audit in self._earlier
            for each in reversed(list(audit.records("joined", Joined)))
        ]
        newest = [each.name for each in self._joined]
        watched = [m for m in models if m not in self._named.models and not self._is_retired(m)]
        order = [
            *newest,
            *(m.name for m in watched if m.name not in (*age, *newest)),
            *reversed(age),
        ]
        leaving = []
        for watch in (each for each in self._named.watch if each.keep_latest):
            own = (m for m in watched if self._watch_of(m.address, m.model) is watch)
            leaving += sorted(own, key=lambda m: order.index(m.name))[watch.keep_latest :]
        return [model for model in models if model not in leaving]

    def _does_not_fit(self, release: ModelSettings) -> str | None:
        """Why the cap cannot pay for it beside the standing models, at what they cost last time."""
        if not (may_cost_money(release) and price_of(release)):
            return None
        models = [m for m in self._latest([*self._models, release]) if not self._is_retired(m)]
        loads, named = self._workloads(models), [model.name for model in self._named.models]
        cap_usd = self._budget_usd if self._has_budget else default_cap(loads, named).usd
        costs: defaultdict[str, float] = defaultdict(float)
        for load in loads:
            costs[load.model.name] += load.cost_usd(price_of(load.model) or FREE)
        with suppress(CiteauditError):  # a damaged audit has no bill
            for name, spend in Bill(self._earlier[-1]).by_model.items() if self._earlier else ():
                costs[name] = max(costs[name], spend.certain_usd) if name in costs else 0
        if cap_usd is None or sum(costs.values()) <= cap_usd:
            return None
        own, total = costs[release.name], sum(costs.values())
        return (
            f"it would cost about ${own:,.2f}, and the other models need ${total - own:,.2f} of "
            f"the ${cap_usd:,.2f} that `budget_usd` or the default cap allows"
        )

    def _cost_at_the_caps(self, model: ModelSettings) -> float:
        loads = (load for load in self._workloads([*self._models, model]) if load.model == model)
        return sum(load.cost_usd(price_of(model) or FREE, at_the_caps=True) for load in loads)

    def _workloads(self, models: list[ModelSettings]) -> list[Workload]:
        study = self._with(models)
        running = experiments(study, self._audit, design_of(study))
        return [load for each in running for load in each.preview(models).workloads]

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
