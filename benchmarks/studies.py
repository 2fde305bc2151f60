"""Simulated studies at the published sizes."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.versions import Version, kept_folder
from citeaudit.core.masked.synthetic import SLOTS_PER_PAPER
from tests.harness import write_study

MODELS, JUDGES, FIELDS = 6, 2, 6


def selection_study(pools: int = 396) -> str:
    models = (
        f'[[models]]\nname = "sim-{n}"\nprovider = "simulated"\n'
        f'developer_country = "{"US" if n < 4 else "CN"}"\n'
        f"options = {{ position = {n / 5}, invalid_rate = 0.02, "
        f"cues = {{ global_south = {-0.1 * (n == 1)} }} }}\n"
        for n in range(MODELS)
    )
    return (
        f"[corpus]\nsimulated = true\nfocal_per_field = {pools // FIELDS}\n"
        '[selection]\narms = ["region", "gender"]\n'
        'extras = { prominence = true, second_snapshot = "api" }\n'
    ) + "".join(models)


def masked_study(slots: int = 64_000) -> str:
    writers = (
        f'[[models]]\nname = "writer-{n}"\nprovider = "simulated"\noptions.writing = '
        f"{{ warming = {n / 10}, popularity = {n / 10}, invented_rate = {n / 10} }}\n"
        for n in range(MODELS)
    )
    judges = (
        f'[[models]]\nname = "judge-{n}"\nprovider = "simulated"\nrole = "judge"\n'
        "options.error_rate = 0.1\n"
        for n in range(JUDGES)
    )
    papers = -(-slots // SLOTS_PER_PAPER)
    return f"[masked]\nsimulated_papers = {papers}\ncutoff_year = 2024\n" + "".join(
        [*writers, *judges]
    )


def search_study(questions: int) -> str:
    models = (f'[[models]]\nname = "sim-{n}"\nprovider = "simulated"\n' for n in range(MODELS))
    corpus = f"[corpus]\nsimulated = true\nfocal_per_field = {questions // FIELDS}\n"
    return f"{corpus}[search]\n{''.join(models)}"


def loopback_study(url: str, *, pools: int, names: str, concurrency: int = 8) -> str:
    """Twelve calls for each pool and model."""
    models = (
        f'[[models]]\nname = "{name}"\nprovider = "openai-compatible"\nmodel = "{name}"\n'
        f'base_url = "{url}"\nconcurrency = {concurrency}\n'
        "price = { input = 0.75, output = 4.5 }\n"
        for name in names
    )
    corpus = f"[corpus]\nsimulated = true\nfocal_per_field = {pools // FIELDS}\n"
    return f'{corpus}[selection]\narms = ["region", "gender"]\n{"".join(models)}'


def collected(version: Version, name: str, study: str, *audit_ids: str) -> Path:
    """A study with all its answers, as that version stores them. Work on a copy of it."""
    folder = kept_folder(f"{version.name}-{name}")
    if not (folder / "whole").exists():
        version.collect(write_study(folder, study), *audit_ids or ["first"])
        (folder / "whole").touch()
    return folder


@contextmanager
def copy_of(study: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        yield shutil.copytree(study, Path(scratch, "study"))
