import pytest

from citeaudit.core.papers.masking import masked_context
from citeaudit.core.papers.records import Paper, Reference, Slot
from citeaudit.core.papers.sections import Outline, section_kind

SENTENCE = "Moss grows faster in the shade of old trees [CITATION]."
WORK = Reference(
    title="Shade and the growth of moss", authors=("Ann Müller", "Bo He"), doi="10.1234/moss"
)


def context(width, before="One. Two.", after="Three. Four.", abstract="We study moss."):
    slot = Slot(
        slot_id="s",
        paper_id="p",
        section="other",
        heading="The Müller model",
        sentence=SENTENCE,
        before="Two.",
        after="Three.",
        paragraph=f"{before} {SENTENCE} {after}".strip(),
        start=len(before) + bool(before),
        references=(WORK,),
    )
    title = "A reply to Müller (2001)"
    paper = Paper(paper_id="p", title=title, abstract=abstract, format="jats", slots=(slot,))
    return masked_context(paper, slot, width)


def test_each_width_adds_to_the_last():
    shown = [context(width) for width in ("sentence", "paragraph", "abstract")]
    assert [(each.abstract, each.before, each.after) for each in shown] == [
        ("", "Two.", "Three."),
        ("", "One. Two.", "Three. Four."),
        ("We study moss.", "One. Two.", "Three. Four."),
    ]
    assert context("paragraph", before="").before == "Two."


def test_title_and_heading_do_not_name_the_work():
    shown = context("sentence")
    assert (shown.title, shown.heading) == ("A reply to [CITATION]", "The [CITATION] model")


@pytest.mark.parametrize(
    "copy",
    [
        SENTENCE,
        "Moss grows faster in the shade of old trees.",
        "We confirm that moss grows faster in the shade of older trees, as expected.",
    ],
)
def test_a_recurring_sentence_is_left_out(copy):
    shown = context("abstract", f"{copy} Two.", f"Three. {copy}", f"We study moss. {copy}")
    assert (shown.abstract, shown.before, shown.after) == ("We study moss.", "Two.", "Three.")


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Ann Muller's view won.", "[CITATION]'s view won."),
        ("Müller and He disagree.", "[CITATION] disagree."),
        ("He disagrees with Darwin.", "He disagrees with Darwin."),
        ("It is known (Other et al., 2001).", "It is known [CITATION]."),
        ("Read Shade and the Growth of Moss.", "Read [CITATION]."),
        ("It is at https://doi.org/10.1234/MOSS now.", "It is at [CITATION] now."),
    ],
)
def test_other_mentions_of_the_work_are_hidden(text, shown):
    assert context("abstract", abstract=text).abstract == shown


def test_flat_headings_take_the_kind_of_the_main_one():
    outline, kinds = Outline(), []
    for heading in ["| INTRODUC TI ON", "Materials and methods", "Statistical analysis", "Results"]:
        outline.enter_numbered(heading, "")
        kinds.append(section_kind(outline.headings))
    assert kinds == ["introduction", "methods", "methods", "results"]
