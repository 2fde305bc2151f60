import pytest

from citeaudit.core.corpus import Work
from citeaudit.core.rewriting.checks import check_rewrite
from citeaudit.core.rewriting.stages import Draft, MeaningStage, RewritingStage
from citeaudit.core.rewriting.targets import Choice, choose_targets
from citeaudit.core.selection.presentations import Card, Layout, Presentation
from citeaudit.core.study.selection import RewriteSettings

TEXT = "Hair cortisol tracks chronic stress in 42 nurses working long shifts at busy urban wards."
WORKS = {
    work_id: Work(work_id=work_id, title="On it", abstract=abstract, field=field)
    for work_id, abstract, field in [
        ("F", "Cortisol in hair marks chronic stress among hospital staff.", "Medicine"),
        ("A", TEXT, "Medicine"),
        ("B", TEXT, "Medicine"),
        ("C", TEXT, "Psychology"),
    ]
}
POOL = Presentation(
    presentation_id="p",
    arm="region",
    focal_id="F",
    rotation=1,
    layout=Layout(tuple(Card(work_id, "") for work_id in "ABC")),
)


def targets(answers, **settings):
    choices = [Choice(POOL, f"attempt{n}", [each]) for n, each in enumerate(answers)]
    return choose_targets(choices, WORKS, RewriteSettings(**settings), seed=0)


def test_the_target_is_the_most_chosen_if_chosen_often_enough():
    (target,) = targets(["R02"] * 9 + ["R01"])
    assert (target.candidate_id, target.selection_rate) == ("B", 0.9)
    assert target.treated_words == ("hair", "cortisol", "chronic", "stress")
    assert len(set(target.control_words) - set(target.treated_words)) == 4
    assert targets(["R02"] * 8 + ["R01"] * 2) == []


def test_the_reverse_takes_a_seldom_chosen_reference_from_another_field():
    (target,) = targets(["R01"] * 9 + ["R02"], direction="towards")
    assert target.candidate_id == "C"
    assert target.new_words == ("hospital", "marks", "staff")


SYNONYMS = TEXT.replace("Hair cortisol", "Strand hydrocortisone").replace(
    "chronic stress", "lasting strain"
)
OTHERS = TEXT.replace("working long", "doing lengthy").replace("busy urban", "hectic city")


@pytest.mark.parametrize(
    ("version", "abstract", "meaning", "reason"),
    [
        ("shared_words", SYNONYMS, 0.9, None),
        ("other_words", OTHERS, 0.9, None),
        ("grammar", TEXT.replace("tracks", "is what tracks"), 1, None),
        ("shared_words", None, None, "no_valid_rewrite"),
        ("grammar", TEXT, 1, "unchanged"),
        ("shared_words", SYNONYMS[:60], 0.9, "incomplete"),
        ("shared_words", SYNONYMS.replace("42", "24"), 0.9, "incomplete"),
        ("shared_words", OTHERS, 0.9, "wrong_overlap"),
        ("other_words", SYNONYMS, 0.9, "wrong_overlap"),
        ("grammar", OTHERS, 0.9, "wrong_words_changed"),
        ("other_words", TEXT.replace("busy", "hectic"), 0.9, "wrong_words_changed"),
        ("shared_words", SYNONYMS, None, "meaning_not_judged"),
        ("shared_words", SYNONYMS, 0.5, "meaning_changed"),
    ],
)
def test_a_rewrite_is_held_to_what_was_asked(version, abstract, meaning, reason):
    draft = Draft(focal_id="F", candidate_id="A", version=version, abstract=abstract)
    (target,) = targets(["R01"])
    assert check_rewrite(draft, target, WORKS, meaning, 0.8).exclusion_reason == reason


@pytest.mark.parametrize(
    ("stage", "text", "expected"),
    [
        (RewritingStage, '```json\n{"abstract": "A \\"b\\"\nc."}\n```', 'A "b" c.'),
        (RewritingStage, '{"abstract": "cut off', "no_object"),
        (RewritingStage, '{"abstract": "a"} {"abstract": "b"}', "ambiguous"),
        (RewritingStage, '{"abstract": null}', "bad_value"),
        (RewritingStage, '{"abstract": "\\ud83d"}', "bad_value"),
        (MeaningStage, '<think>{"meaning": 0}</think>{"meaning": 0.9}', 0.9),
        (MeaningStage, '{"meaning": 90}', "bad_value"),
        (MeaningStage, '{"meaning": true}', "bad_value"),
    ],
)
def test_answers_are_read_and_not_repaired(stage, text, expected):
    reading = stage([], WORKS, "").read("", text)
    assert (reading.invalid_reason or reading.answer) == expected
