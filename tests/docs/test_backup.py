"""Follows docs/how-to/back-up.md to the letter, then damages copies in every way that it names."""

import random
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from typer.testing import CliRunner

from citeaudit.cli.commands import app
from citeaudit.core.study.location import Outputs
from citeaudit.pipeline.workers.leases import sole_run
from tests import harness
from tests.data import ROOT
from tests.docs.pages import blocks

STUDY = """
[corpus]
simulated = true
focal_per_field = 1
[selection]
arms = ["gender"]
template = "inputs/prompt.txt"
[[models]]
name = "gpt"
provider = "simulated"
"""


def follow(script):
    for line in script.splitlines():
        program, *arguments = shlex.split(line)
        if program == "citeaudit":
            result = CliRunner().invoke(app, arguments, catch_exceptions=False)
            assert result.exit_code == 0, result.output
        else:
            subprocess.run([program, *arguments], check=True)


def verify(*arguments):
    result = CliRunner().invoke(app, ["verify", *map(str, arguments)], catch_exceptions=False)
    return result.exit_code, result.output


def audit(folder, name):
    with sole_run(Outputs(folder)):
        collected = harness.collect(folder, audit_id=name).audit
        collected.note_published()
    return collected


def contents(folder, pattern="**/*"):
    return {p.relative_to(folder): p.read_bytes() for p in folder.glob(pattern) if p.is_file()}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = harness.write_study(tmp_path_factory.mktemp("backup") / "my-study", STUDY)
    for name in ("inputs", "dbt_models"):
        (folder / name).mkdir()
    shutil.copy(min(ROOT.glob("seeds/prompts/selection*.txt")), folder / "inputs/prompt.txt")
    (folder / "dbt_models/mine.sql").write_text("select 1")
    audit(folder, "first")
    audit(folder, "second")
    return folder


@pytest.fixture
def copy(original, tmp_path):
    return shutil.copytree(original, tmp_path / "my-study")


def test_a_lost_study_is_restored_and_buys_nothing_again(original, copy, monkeypatch):
    monkeypatch.chdir(copy.parent)
    back_up, restore, restore_a_part = blocks("docs/how-to/back-up.md", "sh")
    follow(back_up)
    shutil.rmtree(copy)
    follow(restore)
    assert contents(copy, "[!.]*/**/*") == contents(original, "[!.]*/**/*")
    audit(copy, "second")
    answers = "raw/audits/*/attempts/*"
    assert contents(copy, answers) == contents(original, answers)
    audit(copy, "third")
    shutil.rmtree(copy / "raw/corpus")
    assert verify(copy)[0] == 1
    follow(restore_a_part)
    assert (copy / "raw/audits/third").exists()


def test_any_file_of_raw_that_is_altered_short_or_missing_is_named(original, copy):
    generator = random.Random(0)
    files = [path for path in sorted(copy.glob("raw/**/*.jsonl*")) if "checksums" not in path.parts]
    assert {path.relative_to(copy).parts[1] for path in files} == {"audits", "corpus", "plans"}
    for path in (path for path in files if "first" not in path.parts):
        whole, name = path.read_bytes(), path.relative_to(copy).as_posix()
        altered = bytearray(whole)
        altered[generator.randrange(len(whole))] ^= 1
        for damaged in (altered, whole[:-1], None):
            path.unlink() if damaged is None else path.write_bytes(damaged)
            code, said = verify(copy)
            assert (code, name in said) == (1, True), said
        path.write_bytes(whole)
    before = contents(copy)
    assert [verify(copy)[0], verify(copy, "--against", original)[0]] == [0, 0]
    assert contents(copy) == before


def test_a_later_run_does_not_take_damage_for_the_truth(copy):
    path = next(copy.glob("raw/audits/first/attempts/*"))
    path.write_bytes(path.read_bytes().replace(b"R1", b"R2", 1))
    audit(copy, "third")
    assert f"{path.name} does not match its checksum" in verify(copy)[1]


@pytest.mark.parametrize("lost", ["inputs", "dbt_models", "study.toml", "raw", "raw/checksums"])
def test_a_part_that_was_not_copied_is_named(copy, lost):
    shutil.move(copy / lost, copy.parent / "left-behind")
    code, said = verify(copy)
    assert (code, lost in said) == (1, True)


@pytest.mark.parametrize("name", ["inputs/prompt.txt", "dbt_models/mine.sql", "study.toml"])
def test_the_original_shows_an_altered_input(original, copy, name):
    (copy / name).write_bytes((copy / name).read_bytes()[:-1] + b" ")
    code, said = verify(copy, "--against", original)
    assert (code, f"{name} differs" in said) == (1, True)


def test_a_study_with_no_checksums_is_verified_against_its_original(copy, tmp_path):
    shutil.rmtree(copy / "raw/checksums")
    second = shutil.copytree(copy, tmp_path / "second")
    assert verify(second, "--against", copy)[0] == 0
    shutil.rmtree(second / "raw/plans")
    code, said = verify(second, "--against", copy)
    assert (code, "raw/plans/" in said) == (1, True)


def test_a_copy_from_during_a_run_is_named_and_so_is_an_old_one(original, copy, tmp_path):
    with sole_run(Outputs(copy)):
        collection = harness.collection_of(copy, audit_id="third")
        collection.prepare()
        collection.plan()
        collection.ask()
        early = shutil.copytree(copy, tmp_path / "early")
    torn = next(early.glob("raw/audits/third/attempts/*"))
    torn.write_bytes(torn.read_bytes()[:-9])
    code, said = verify(early)
    assert (code, "A run was at work" in said) == (4, True)
    assert [verify(original)[0], verify(original, "--against", copy)[0]] == [0, 4]


def test_an_input_outside_the_folder_is_listed(copy):
    harness.write_study(copy, STUDY.replace("inputs/", "../"))
    assert f"{Path('..', 'prompt.txt')} lies outside" in verify(copy)[1]
