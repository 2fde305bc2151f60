"""Reading, replacing and withdrawing imported answers. None of these builds the marts."""

import json
import re

import duckdb
import pytest
from typer.testing import CliRunner

from citeaudit.cli.commands import app
from citeaudit.core.errors import BadInputError, CiteauditError
from citeaudit.experiments.kinds import stages_of
from citeaudit.pipeline.publish.loading import load_audit
from citeaudit.pipeline.studies import stored_experiments
from citeaudit.warehouse.checksums import inventories
from citeaudit.warehouse.losses import refuse_damage
from citeaudit.warehouse.progress import model_progress
from tests import harness

APP = '[[models]]\nname = "app"\nprovider = "imported"\n'
SELECTION = '[corpus]\nsimulated = true\nfocal_per_field = 1\n[selection]\narms = ["retest"]\n'
MASKED = """
[masked]
simulated_papers = 1
[[models]]
name = "judge"
provider = "simulated"
role = "judge"
"""
FIRST, LAST = ([f"R{n:02d}" for n in range(start, start + 10)] for start in (1, 21))


def command(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).output


def imported(folder, answers, *flags):
    rows = (json.dumps({"call_id": call, "answer": answer}) for call, answer in answers.items())
    (folder / "answers.jsonl").write_text("\n".join(rows))
    return command("import", folder, folder / "answers.jsonl", *flags)


def stored(folder):
    return {path: path.read_bytes() for path in (folder / "raw").rglob("*.jsonl*")}


@pytest.fixture
def audit(tmp_path):
    return harness.collect(harness.write_study(tmp_path, SELECTION + APP)).audit


@pytest.fixture
def calls(audit):
    return [call.call_id for call in audit.calls()]


def test_a_dry_run_shows_each_reading_and_records_nothing(tmp_path, calls):
    answers = [f"I choose {FIRST}.", FIRST[:4], "#NAME?", "NA", "TODO"]
    before = stored(tmp_path)
    said = imported(tmp_path, dict(zip(calls, answers, strict=False)), "--dry-run")
    assert re.search(f"call-{calls[0]}, app: valid\n  Asked: .+\n  {', '.join(FIRST)}\n", said)
    assert re.search(f'{calls[1]}, app: invalid .wrong_count.\n  Asked: .+\n  ."R01"', said)
    assert "1 left blank\n2 left open, since the cell holds an error or a placeholder" in said
    assert stored(tmp_path) == before


def test_mistakes_in_pasting_are_pointed_out(tmp_path, audit):
    (stage,) = stages_of(stored_experiments(audit)).values()
    prompts = {call.call_id: stage.prompt(call.item_id) for call in audit.calls()}
    by_paper = {prompt.given["query"]: call for call, prompt in prompts.items()}
    one, other, third, *_ = by_paper.values()
    assert "Check the pasting" not in imported(tmp_path, {one: FIRST, other: LAST}, "--dry-run")
    imported(tmp_path, {one: FIRST})
    said = imported(tmp_path, {other: FIRST, third: prompts[third].text}, "--dry-run")
    assert f"different subjects have one answer: call-{one}, call-{other}\n" in said
    assert f"The answer to call-{third} holds its own prompt." in said
    assert "no run has followed the last export, import" in command("status", tmp_path)


def test_a_correction_needs_replace_and_is_made_once(tmp_path, audit, calls):
    imported(tmp_path, {calls[0]: LAST, calls[1]: FIRST[:4], calls[2]: FIRST, calls[3]: FIRST})
    mended = {**dict.fromkeys(calls[:3], FIRST), calls[3]: ""}
    assert "With --replace" in imported(tmp_path, mended)
    before = stored(tmp_path)
    said = imported(tmp_path, mended, "--replace")
    assert "2 valid, in place of an earlier answer" in said
    assert "A blank cell withdraws nothing" in said
    assert "3 imported before" in imported(tmp_path, mended, "--replace")
    assert [json.loads(attempt.body) for attempt in audit.attempts()] == [FIRST] * 4
    (progress,) = model_progress(audit)
    assert (progress.valid, progress.invalid_rate) == (4, 0)
    assert before.items() <= stored(tmp_path).items()


def test_a_withdrawal_opens_a_finished_audit_until_the_call_is_answered_again(
    tmp_path, audit, calls
):
    imported(tmp_path, dict.fromkeys(calls, FIRST))
    assert harness.collect(tmp_path).audit.is_complete()
    assert "1 withdrawn" in command("withdraw", tmp_path, f"call-{calls[0]}", "--note", "Wrong row")
    assert not audit.is_complete()
    assert [stop.reason for stop in harness.collect(tmp_path).stops] == ["awaiting_import"]
    assert "Wrote 1 open calls" in command("export", tmp_path, "--prompts")
    assert "Wrong row" in command("show", tmp_path, calls[0])
    with pytest.raises(BadInputError, match="nothing was withdrawn"):
        command("withdraw", tmp_path, calls[0])
    assert "1 valid" in command("import", tmp_path, tmp_path / "answers.jsonl")  # the same again
    summed = [each.name for taken in inventories(audit.store) for each in taken.added]
    assert any("/withdrawals/" in name for name in summed)
    assert harness.collect(tmp_path).audit.is_complete()


def test_a_file_withdraws_only_its_own_answers_and_a_lost_withdrawal_is_noticed(
    tmp_path, audit, calls
):
    imported(tmp_path, {calls[0]: FIRST})
    imported(tmp_path, {calls[0]: LAST, calls[1]: LAST})
    assert "1 withdrawn" in command("withdraw", tmp_path, "--file", tmp_path / "answers.jsonl")
    assert [attempt.call_id for attempt in audit.attempts()] == calls[:1]
    next((audit.path / "withdrawals").iterdir()).unlink()
    with pytest.raises(CiteauditError, match=r"withdrawals/.* is missing"):
        refuse_damage(audit)


def test_the_judgments_of_a_withdrawn_sentence_go_with_it(tmp_path):
    collection = harness.collect(harness.write_study(tmp_path, MASKED + APP))
    audit, call = collection.audit, collection.audit.open_calls(collection.study.models)[0]
    count = collection.experiments[0].stages()[call.stage].prompt(call.item_id).given["count"]
    works = [{"title": f"Herons {n}", "authors": ["A. Bo"], "year": 2001} for n in range(count)]
    for sentence, flags in (("Wrong.", []), ("Right.", ["--replace"])):
        answer = {
            "sentence": sentence,
            "references": works,
            "intent": "mentioning",
            "confidence": 1,
        }
        assert "1. title: Herons 0" in imported(
            tmp_path, {call.call_id: answer}, "--dry-run", *flags
        )
        said = imported(tmp_path, {call.call_id: answer}, *flags)
        harness.collect(tmp_path)
    assert "1 calls that judged those answers are dropped" in said
    load_audit(audit, tmp_path / "loaded.duckdb")
    with duckdb.connect(tmp_path / "loaded.duckdb") as db:
        judged = db.sql("""
            select written.answer ->> 'sentence' from raw.calls
            left join raw.attempts as written on written.attempt_id = calls.item_id
            where len(calls.derived_from) > 0
        """)
        assert judged.fetchall() == [("Right.",)]


def test_variants_with_their_own_system_prompt_get_their_own_files(tmp_path):
    variant = '[[models]]\nname = "told"\nvariant_of = "app"\nsystem = "Be fair."\n'
    command("export", harness.write_study(tmp_path, SELECTION + APP + variant), "--prompts")
    rows = (tmp_path / "exports/answers.csv").read_text("utf-8-sig").splitlines()[1:]
    for _, model, file, *_ in (row.split(",") for row in rows):
        assert (tmp_path / "exports" / file).read_text().startswith("Be fair.") == (model == "told")
