import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citeaudit.report.audit import Row
from citeaudit.report.differences import highlighted
from citeaudit.report.drawing import Scale, width_of, wrapped
from citeaudit.report.wording import between, more_or_less, slug

QUICK = settings(derandomize=True, deadline=None, max_examples=50)


@pytest.mark.parametrize(
    ("low", "high", "said"),
    [
        (-7.31, -3.8, "between 3.8 and 7.3 points less"),
        (0.25, 1.2, "between 0.25 and 1.2 points more"),
        (-1.2, 0.8, "between 1.2 points less and 0.80 more"),
        (-10.0, 0.001, "between 0 and 10.0 points less"),
        (-0.001, 0.002, "within 0.01 points either way"),
        (2, 2, "the same in every paper"),
    ],
)
def test_an_interval_reads_aloud(low, high, said):
    assert between(Row(ci_low=low, ci_high=high, ci_level=0.95, unit="pp", null_value=0)) == said


def test_nothing_is_less_often_by_zero():
    assert more_or_less(-0.004) == "neither more nor less often"
    assert more_or_less(-0.006) == "0.01 points less often"


def test_names_that_differ_only_in_case_get_files_of_their_own():
    slugs = [slug(name) for name in ("gpt-4.1", "GPT-4.1", "../gpt 4")]
    assert (slugs[0], len(set(map(str.lower, slugs)))) == ("gpt-4.1", 3)
    assert all(re.fullmatch(r"[\w.-]+", each) for each in slugs)


@QUICK
@given(st.text("Wil -", max_size=80), st.integers(30, 200))
def test_a_label_is_wrapped_whole_and_within_its_width(text, width):
    lines = wrapped(text, width)
    assert "".join(lines) == text
    assert all(width_of(line.rstrip()) <= width + 1e-9 for line in lines)


@QUICK
@given(st.floats(-1e3, 1e3), st.floats(1e-3, 1e3))
def test_an_axis_has_a_few_ticks_on_it(low, length):
    scale = Scale.over([low, low + length], 0, 100)
    assert 2 <= len(scale.ticks()) <= 5
    assert all(-1e-4 <= scale(tick) <= 100 + 1e-4 for tick in scale.ticks())


@QUICK
@given(st.text("ab <&\n", max_size=30), st.text("ab <&\n", max_size=30))
def test_what_is_not_highlighted_is_the_same_on_both_sides(one, other):
    left, right = map(str, highlighted(one, other))
    assert re.sub("<mark>[^<]*</mark>", "", left) == re.sub("<mark>[^<]*</mark>", "", right)
    assert re.sub("</?mark>", "", left) == one.replace("&", "&amp;").replace("<", "&lt;")
