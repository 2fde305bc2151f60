"""`rebuild` at the published masked-citation study's size."""

from collections.abc import Iterator

from benchmarks.figures import Figure
from benchmarks.studies import collected, masked_study, timed
from tests.harness import query


def measure() -> Iterator[Figure]:
    with collected("masked", masked_study(64_000)) as folder:
        rebuild = timed("rebuild", folder)
        calls = query(folder, "select count(*) from fct_calls where status = 'valid'").iloc[0, 0]
    yield Figure(f"{calls:,} answers", rebuild.seconds, "s", at_most=300)
    yield Figure(f"{calls:,} answers", rebuild.gigabytes, "GB", at_most=6)
