"""A study that was begun in format 1 keeps its banks and its one wording, whatever it adds."""

import shutil
from pathlib import Path

import pytest

from citeaudit.core.records import digest
from tests.harness import collection_of

CUE_ARM = """
[[selection.cue_arms]]
name = "access"
label = "Access"
levels = { closed = "Subscription", open = "Open access" }
[masked]"""

# Each edit of the study file, with the audit that follows it.
EDITS = {
    "a later audit": ("", "", "later"),
    "the former default, written out": (
        "[selection]",
        "institutions_per_region = 30\n[selection]",
        "2026-12",
    ),
    "an added arm": ('"rewrite"]', '"rewrite", "gender"]', "2026-12"),
    "fresh pools": ("[masked]", "[drift]\nfresh_per_field = 1\n[masked]", "later"),
    "a cue arm": ("[masked]", CUE_ARM, "later"),
    "a new snapshot": ("[selection]", 'snapshot = "again"\n[selection]', "later"),
}
# Of the design, call ids and prompts, as the release that wrote the archive plans them.
RELEASED = {
    "a later audit": (108, "8ddbdd1aa114ea3a761cf564"),
    "the former default, written out": (180, "8d4ac42a7dac4f12cb5317b7"),
    "an added arm": (288, "a3ff9534c7c73647950fe389"),
    "fresh pools": (216, "38ff753c5b5b0c6241c3fd64"),
    "a cue arm": (216, "71a1edc7a4b6d6cf6cc164b6"),
    "a new snapshot": (108, "eae0c43c183770c6693a8b39"),
}


def planned(folder, edit):
    shutil.unpack_archive(Path(__file__).with_name("format-1.zip"), folder)
    old, new, audit_id = EDITS[edit]
    study = folder / "study.toml"
    study.write_text(study.read_text().replace(old, new, 1))
    collection = collection_of(folder, audit_id=audit_id)
    collection.prepare()
    collection.plan()
    calls = [call for call in collection.audit.calls() if call.stage == "selection"]
    design = collection.audit.manifest().design["selection"]
    return len(calls), digest(design, sorted((c.call_id, c.prompt_sha256) for c in calls))


@pytest.mark.parametrize("edit", EDITS)
def test_it_plans_the_calls_that_its_own_release_would(edit, tmp_path, monkeypatch):
    for provider in ("OPENAI", "ANTHROPIC", "GEMINI"):
        monkeypatch.setenv(f"{provider}_API_KEY", "a-key-that-is-never-sent")
    assert planned(tmp_path, edit) == RELEASED[edit]
