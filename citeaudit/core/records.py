"""What every stored record shares: immutability, time stamps and stable hashes."""

import hashlib
from datetime import UTC, datetime

import orjson
from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


def now() -> datetime:
    return datetime.now(UTC)


def digest(*parts: object) -> str:
    """A short hash of JSON-like values, the same on every machine."""
    return hashlib.sha256(orjson.dumps(parts, option=orjson.OPT_SORT_KEYS)).hexdigest()[:24]


def seed_from(*parts: object) -> int:
    """A random seed that depends on these values and nothing else."""
    return int(digest(*parts), 16)
