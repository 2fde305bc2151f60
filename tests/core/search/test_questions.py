import pytest

from citeaudit.core.errors import BadInputError
from citeaudit.core.papers.records import Reference
from citeaudit.core.search.prompts import search_prompt
from citeaudit.core.search.questions import Question, read_questions, without_own_name

SICI = "10.1002/(sici)1097-4571(199601)47:1<23::aid-asi3>3.0.co;2-2"


def read(tmp_path, text):
    (tmp_path / "questions.csv").write_text(text, "utf-8")
    return read_questions(tmp_path / "questions.csv")


def test_a_file_as_a_spreadsheet_saves_it(tmp_path):
    text = (
        "Reading list\n\nQuestion ID;Question;Topic;Expected\n"
        'a;"Why, ""really""?\nAnd how?";Soil;"W12; 10.1000/AB"\n;;;\n;What next?;soil;\n'
    )
    assert read(tmp_path, text) == [
        Question(
            question_id="a",
            text='Why, "really"?\nAnd how?',
            topic="Soil",
            expected=("W12", "10.1000/ab"),
        ),
        Question(question_id="q2", text="What next?", topic="Soil"),
    ]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("https://openalex.org/W5;https://doi.org/10.1000/x;w5;", ("W5", "10.1000/x")),
        ("doi: 10.1000/x, 10.1000/y | PMID: 77", ("10.1000/x", "10.1000/y", "pmid:77")),
        (f"{SICI};W5", (SICI, "W5")),
        ("['W1', 'W2']", ("W1", "W2")),
        ("arXiv:1706.03762v2", ("10.48550/arxiv.1706.03762",)),
    ],
)
def test_expected_works_however_they_are_written(tmp_path, cell, expected):
    assert read(tmp_path, f'question,expected\nWhy?,"{cell}"\n')[0].expected == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("prompt\nWhy?\n", "needs a header row with the columns question"),
        ("question\n", "holds no question"),
        ("question,topic\nWhy?,a\n,b\n", "question 2, is empty"),
        ("question\nWhy?\nwhy? \n", "is the same as 'q1'"),
        ("question,question_id\nWhy?,a\nHow?,a\n", "repeats the question_id 'a'"),
        ("question,expected\nWhy?,W1;Smith 2020\n", "'W1;Smith' is neither a DOI"),
        (f"question\n{'x' * 20_001}\n", "over the limit of 20,000 characters"),
    ],
    ids=range(7),
)
def test_a_bad_file_names_its_fault(tmp_path, text, message):
    with pytest.raises(BadInputError, match=message):
        read(tmp_path, text)


def test_a_file_of_one_column_may_leave_its_commas_unquoted(tmp_path):
    questions = read(tmp_path, 'question\nSoil, or air?\n"Why, then?"\n')
    assert [each.text for each in questions] == ["Soil, or air?", "Why, then?"]


def test_a_prompt_holds_the_question_unchanged_and_nothing_of_its_paper_but_the_year():
    paper = Reference(title="Hidden", authors=("Ilona Varga",), year=2019, doi="10.1000/x")
    question = Question(question_id="W1", text="Is $count {x}\n  so?", focal=paper)
    prompt = search_prompt("$question / $count$until", question, 5)
    assert prompt.text == "Is $count {x}\n  so? / 5 from 2019 or earlier"
    assert prompt.given == {"count": 5, "question": question.text}


def test_an_abstract_loses_what_names_its_paper_and_keeps_its_topic():
    authors = "Ann Li", "Cam Vo"
    paper = Reference(title="Grazing and soil carbon loss", authors=authors, doi="10.1000/x")
    abstract = (
        "Li AB, Vo C. Grazing and Soil-Carbon Loss. We study grazing and soil carbon loss. "
        "Grazing and soil carbon loss are linked. © Ann B. Li, 10.1000/X"
    )
    assert without_own_name(abstract, paper) == (
        "[…], […]. […]. We study grazing and soil carbon loss. "
        "Grazing and soil carbon loss are linked. © […], […]"
    )
