"""What the search audit asks, and the works that it expects in answer."""

import re
import unicodedata
from pathlib import Path

from citeaudit.core.citations import index_ids_in
from citeaudit.core.comparing.titles import is_distinctive
from citeaudit.core.errors import BadInputError
from citeaudit.core.papers.printed import dois_in
from citeaudit.core.papers.records import Reference
from citeaudit.core.records import Record
from citeaudit.core.user_tables import iter_table

MAX_QUESTIONS = 100_000
MAX_CHARACTERS = 20_000  # of a question
MAX_EXPECTED = 5000  # for one question
MAX_LABEL_CHARACTERS = 200

_ALIASES = {"id": "question_id", "query": "question", "questions": "question"}
_ALIASES |= dict.fromkeys(["expected_works", "expected_dois"], "expected")
# A DOI may hold a semicolon or a comma, so one separates only where an identifier follows.
_BETWEEN_WORKS = re.compile(
    r"(?i)(?<!:)\s+|[;,|](?=[\s\"']|$|https?:|doi|arxiv|pmid|10\.\d{4}|W\d)"
)


class Question(Record):
    question_id: str
    text: str
    topic: str | None = None
    expected: tuple[str, ...] = ()  # DOIs, and ids such as `W123` and `pmid:123`
    focal_id: str | None = None  # of the paper whose abstract it is
    focal: Reference | None = None


def read_questions(path: Path) -> list[Question]:
    questions: dict[str, Question] = {}
    ids_by_text: dict[str, str] = {}
    topics: dict[tuple[str, ...], str] = {}  # the first spelling of each
    for number, row in enumerate(iter_table(path, ["question"], _ALIASES), start=1):
        text = row["question"].replace("\r\n", "\n")
        own_id, topic = row.get("question_id") or f"q{number}", row.get("topic", "")
        where = f"{path}, question {number}"
        if not text:
            raise BadInputError(f"{where}, is empty.")
        expected = _expected(row.get("expected", ""), where)
        for size, limit, what in (
            (number, MAX_QUESTIONS, "questions"),
            (len(text), MAX_CHARACTERS, "characters"),
            (len(expected), MAX_EXPECTED, "expected works"),
            (max(len(own_id), len(topic)), MAX_LABEL_CHARACTERS, "characters for an id or topic"),
        ):
            if size > limit:
                raise BadInputError(f"{where}, is over the limit of {limit:,} {what}.")
        if own_id in questions:
            raise BadInputError(f"{where}, repeats the question_id '{own_id}'.")
        if (first := ids_by_text.setdefault(" ".join(_folded(text).split()), own_id)) != own_id:
            raise BadInputError(
                f"{where}, is the same as '{first}'. Give it one row, with all of its expected "
                "works joined by semicolons; search.repeats asks each question again."
            )
        topic = topics.setdefault(tuple(re.findall(r"[\w+#]+", _folded(topic))), topic)
        questions[own_id] = Question(
            question_id=own_id, text=text, topic=topic or None, expected=expected
        )
    if not questions:
        raise BadInputError(f"{path} holds no question.")
    return list(questions.values())


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _expected(cell: str, where: str) -> tuple[str, ...]:
    found: list[str] = []
    for part in _BETWEEN_WORKS.split(re.sub(r"(?i)\b(doi|pmid|arxiv):? +", r"\1:", cell)):
        if not (written := part.strip("[]\"';,|")):
            continue
        is_bare_id = re.fullmatch(r"[Ww]\d{1,15}", written)
        named = [written.upper()] if is_bare_id else dois_in(written) or index_ids_in(written)
        if not named:
            raise BadInputError(
                f"{where}: the expected work '{written[:80]}' is neither a DOI nor an OpenAlex id "
                "such as W2741809807. Join several with semicolons."
            )
        found += named
    return tuple(dict.fromkeys(found))


def without_own_name(abstract: str, paper: Reference) -> str:
    """Some abstracts open with their own citation, or end in their authors' copyright.

    A short title, or one that runs on within a sentence, is the topic, and stays.
    """
    patterns = [f"(?i:{re.escape(paper.doi)})"] if paper.doi else []
    if paper.title and is_distinctive(paper.title):
        words = r"\W+".join(re.findall(r"\w+", paper.title))
        patterns.append(rf"(?<![\w,] )(?i:{words})(?![ ,]+[a-z(])")
    for given, *others in (name.split() for name in paper.authors if " " in name):
        initial, family = re.escape(given[0]), re.escape(others[-1])
        patterns.append(rf"{initial}(?:\w+ |\. ?| )(?:[A-Z]\w*\.? ?){{0,2}}{family}")
        patterns.append(rf"{family},? {initial}(?:[.-]{{0,2}}[A-Z]){{0,3}}")
    for pattern in patterns:
        abstract = re.sub(rf"(?<!\w){pattern}(?!\w)", "[…]", abstract)
    return abstract
