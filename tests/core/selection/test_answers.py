import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citeaudit.core.selection.answers import read_leniently, read_selection
from citeaudit.core.selection.prompts import identifiers

POOL = identifiers(30)
TEN = ["R07", "R03", "R30", "R11", "R01", "R22", "R15", "R09", "R18", "R26"]
LIST = json.dumps(TEN)
seeded = settings(derandomize=True, deadline=None)


def read(text):
    return read_selection(text, POOL, 10)


@pytest.mark.parametrize(
    "text",
    [
        LIST,
        f"```json\n{json.dumps(TEN, indent=2)}\n```",
        f"Here they are: {LIST} See also [1].",
        f"{LIST}\n[R07] is the closest, and [R02] nearly made it [2, 3].",
        f'<think>First I thought of ["R01", "R02"].</think>{LIST}',
        f'Perhaps ["R01", "R02"]?</think>\n{LIST}',
        json.dumps({"selected": TEN}),
        json.dumps(LIST),
        LIST.lower(),
        LIST.replace("R", " R "),
        LIST.replace('"', "'"),
        LIST.replace('"', ""),
        LIST.replace(",", ",\n\n"),
        json.dumps([f"[{each}]" for each in TEN]),
        f"{LIST} Again: {LIST}",
    ],
)
def test_dressing_is_read_through(text):
    assert read(text).answer == TEN


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "no_list"),
        ("[]", "no_list"),
        ("[R01]\nTitle: An echo\n\n[R02]\nTitle: of the prompt", "no_list"),
        (json.dumps(list(range(1, 11))), "no_list"),
        (LIST[:-1], "no_list"),
        (f"<think>{LIST}", "no_list"),
        (f"{LIST} or {json.dumps(TEN[::-1])}", "ambiguous"),
        (f'{LIST} Runners-up: ["R02", "R04"]', "ambiguous"),
        (json.dumps(TEN[:9]), "wrong_count"),
        (json.dumps([*TEN, "R02"]), "wrong_count"),
        (json.dumps([*TEN, "R07"]), "wrong_count"),
        (json.dumps([*TEN[:9], "r07"]), "duplicate_identifier"),
        (json.dumps([*TEN[:9], "R31"]), "unknown_identifier"),
        (json.dumps([*TEN[:9], 2]), "unknown_identifier"),
    ],
)
def test_nothing_is_repaired(text, reason):
    assert (read(text).answer, read(text).invalid_reason) == (None, reason)


prose = st.text(st.characters(exclude_characters="[]<"), max_size=40)


@seeded
@given(st.lists(st.sampled_from([*POOL, "R00", "R31"]), min_size=8, max_size=12), prose, prose)
def test_an_answer_is_valid_exactly_when_it_is_ten_distinct_candidates(chosen, before, after):
    is_valid = len(chosen) == len(set(chosen) & set(POOL)) == 10
    assert read(before + json.dumps(chosen) + after).answer == (chosen if is_valid else None)


@seeded
@given(st.lists(st.sampled_from([*'[]",R01 \n', "<think>", "</think>", LIST])).map("".join))
def test_any_text_gives_an_answer_or_a_reason(text):
    assert (read(text).answer is None) != (read(text).invalid_reason is None)


THREE = ["R07", "R02", "R11"]


@pytest.mark.parametrize(
    ("text", "chosen"),
    [
        ("Here you are:\n1. [R07] Best.\n2. **R02** beats R05\n3) r11\nI left out R09.", THREE),
        ("**1.** R07\n   - better than R01\n**2.** R02\n**3.** R11", THREE),
        ("- R07: sound\n- R02: broad\n- R11: new\n\nR04 came close.", THREE),
        ("| Rank | Id |\n|---|---|\n| 1 | R07 |\n| 2 | R02 |\n| 3 | R11 |", THREE),
        ("I would cite R7 first, then R02, and R11 too. R7 is the key one.", THREE),
        ("<think>R01, R03, R04</think>R07, R02, R11", THREE),
        ("[7, 2, 11]", THREE),
        ("R07 on CXCR4, R02 with R 4.2, and R11", THREE),
        ("1. R07\n2. R02", None),
        ("R07, R02, R11 and R12", None),
        ("R07, R02, R31", None),
        ("1. R07\n2. R02\n3. R07", None),
        ("I cannot choose.", None),
    ],
)
def test_the_lenient_reader_finds_a_choice_in_chat_but_never_pads_or_cuts_one(text, chosen):
    offered = [f"R{number:02d}" for number in range(1, 31)]
    assert read_selection(text, offered, 3).answer is None
    assert read_leniently(text, offered, 3) == chosen
