from datetime import UTC, datetime

import pytest

from citeaudit.core.errors import BadInputError
from citeaudit.core.study.file import Study
from citeaudit.core.study.models import ModelSettings
from citeaudit.core.study.operation import ScheduleSettings
from citeaudit.core.study.section import validated
from citeaudit.pipeline.schedule import due_audits
from citeaudit.pipeline.studies import load_study
from citeaudit.warehouse.audits import Audit, Manifest, Stop
from citeaudit.warehouse.raw import RawStore
from tests.harness import write_study

MARCH, APRIL = datetime(2026, 3, 20, tzinfo=UTC), datetime(2026, 4, 2, tzinfo=UTC)
STUDY = 'selection = {}\nmodels = [{name = "m", provider = "simulated"}]'
MODEL = ModelSettings(name="m", provider="simulated")


def store_with_march(folder, ending):
    store = RawStore(folder)
    audit = Audit(store, "2026-03")
    began = datetime(2026, 3, 1, 7, tzinfo=UTC)
    audit.freeze(
        "manifest", [Manifest(study_name="s", created_at=began, citeaudit_version="", design={})]
    )
    audit.record_settings("studies", load_study(write_study(folder.parent, STUDY)))
    audit.record_settings("models", MODEL)
    audit.note_start()
    if ending != "killed":
        stops = [Stop(reason=ending, message="")] if ending in ("quota", "budget") else []
        audit.note_collected(not stops, stops)
    if ending not in ("killed", "killed while building"):
        audit.note_published()
    return store


@pytest.mark.parametrize(
    ("ending", "at", "due"),
    [
        ("done", MARCH, []),
        ("killed", MARCH, ["2026-03"]),
        ("killed while building", MARCH, ["2026-03"]),
        ("quota", MARCH, ["2026-03"]),
        ("budget", MARCH, []),
        ("done", APRIL, ["2026-04"]),
        ("budget", APRIL, ["2026-04"]),
        ("quota", APRIL, ["2026-03", "2026-04"]),
    ],
)
def test_what_was_cut_short_or_missed_is_picked_up(tmp_path, ending, at, due):
    store_with_march(tmp_path / "raw", ending)
    assert due_audits(load_study(tmp_path), at, fired=False) == due


def test_a_first_audit_waits_for_its_time_and_takes_the_month_of_the_studys_zone(tmp_path):
    tokyo = ScheduleSettings(cron="0 6 1 * *", timezone="Asia/Tokyo")
    at = datetime(2026, 3, 31, 21, 0, 0, 500, tzinfo=UTC)
    assert due_audits(Study(folder=tmp_path, schedule=tokyo), at, fired=False) == []
    assert due_audits(Study(folder=tmp_path, schedule=tokyo), at, fired=True) == ["2026-04"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"cron": "monthly"}, "five fields"), ({"timezone": "europe/berlin"}, "'Europe/Berlin'")],
)
def test_a_bad_schedule_is_refused(settings, message):
    with pytest.raises(BadInputError, match=message):
        validated(ScheduleSettings, settings, "study")
