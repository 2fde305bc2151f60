"""What providers' lists of models say, over time, about new and retired releases."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime

from citeaudit.core.alerts import Alert
from citeaudit.core.records import Record
from citeaudit.core.study.watch import WatchSettings, plain_id


class ListedModel(Record):
    model_id: str
    created_at: datetime | None = None
    is_retired: bool = False  # when the list was fetched


class ModelList(Record):
    address: str
    models: tuple[ListedModel, ...]


class Joined(Record):
    """A watched model, recorded in the first audit that it is part of."""

    address: str
    model_id: str
    name: str
    foreseen_usd: float = 0  # what it took of its watch's `max_cost_usd`


class Notices(Record):
    """What the watches had to say in one run. An audit's latest stands."""

    alerts: tuple[Alert, ...] = ()


def new_releases(watch: WatchSettings, first: ModelList, current: ModelList) -> list[str]:
    """Newest first: the matches that came after the first look, and the newest that it found."""
    old = {model.model_id for model in first.models} - set(newest_first(watch, first.models)[:1])
    return [model_id for model_id in newest_first(watch, current.models) if model_id not in old]


def is_retired(model_id: str, lists: Sequence[ModelList]) -> bool:
    """One that was never listed is not: providers answer to aliases that they do not list."""
    sightings = [
        [model for model in each.models if plain_id(model.model_id) == plain_id(model_id)]
        for each in lists
    ]
    return any(sightings) and all(model.is_retired for model in sightings[-1])


def newest_first(watch: WatchSettings, models: Iterable[ListedModel]) -> list[str]:
    served = (model for model in models if watch.matches(model.model_id) and not model.is_retired)
    return [model.model_id for model in sorted(served, key=_recency, reverse=True)]


def _recency(model: ListedModel) -> tuple[float, list[float], str]:
    """With no dates, the higher version number is taken to be the newer."""
    version = [float(number) for number in re.findall(r"[0-9]+(?:\.[0-9]+)?", model.model_id)]
    return model.created_at.timestamp() if model.created_at else 0, version, model.model_id
