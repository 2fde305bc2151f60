"""A loopback stand-in for the OpenAlex API, with its filters, paging, credits and refusals."""

import random
import re
import unicodedata
from collections import namedtuple
from urllib.parse import parse_qsl, unquote, urlsplit

from tests.standins.server import Reply, StandIn

PREFIX = "https://openalex.org/"
PARAMETERS = {"filter", "select", "sample", "seed", "page", "per_page", "cursor", "include_pulled"}

Request = namedtuple("Request", "path query authorization")

BURST = Reply(429, {"error": "Rate limit exceeded", "message": "Too fast."}, {"Retry-After": "0"})
BUDGET_SPENT = Reply(
    429,
    {"error": "Rate limit exceeded", "message": "Insufficient budget.", "retryAfter": 54000},
    {"Retry-After": "54000"},
)


def work(number, *, references=(), authors=(), field=(27, "Medicine"), **changes):
    """A made-up record in today's schema. Authors are ids, or (id, name) pairs."""
    people = [each if isinstance(each, tuple) else (each, f"Author {each}") for each in authors]
    return {
        "id": f"{PREFIX}W{number}",
        "doi": f"https://doi.org/10.1234/w{number}",
        "title": f"Made-up findings of study number {number}",
        "type": "article",
        "language": "en",
        "publication_year": 2020,
        "publication_date": "2020-06-01",
        "cited_by_count": 0,
        "primary_topic": {"field": {"id": f"{PREFIX}fields/{field[0]}", "display_name": field[1]}},
        "abstract_inverted_index": {"About": [0], str(number): [1]},
        "referenced_works": [f"{PREFIX}W{reference}" for reference in references],
        "authorships": [
            {"author": {"id": author and PREFIX + author, "display_name": name}}
            for author, name in people
        ],
    } | changes


def institution(number, country_code, citedness=1.0, **changes):
    return {
        "id": f"{PREFIX}I{number}",
        "display_name": f"Made-up University {number}",
        "country_code": country_code,
        "type": "education",
        "works_count": 5000,
        "summary_stats": {"2yr_mean_citedness": citedness},
    } | changes


class OpenAlexStandIn(StandIn):
    """`interfere(request)` may return a Reply to send instead."""

    def __init__(self, works=(), institutions=(), credits=10**9):
        self.entities = {"works": list(works), "institutions": list(institutions)}
        self.entities["funders"] = []
        self.merged = {}  # a merged work's id → its survivor's
        self.credits = credits
        self.interfere = lambda request: None
        self.requests = []
        self.answered = []
        super().__init__()

    def handle(self, target, headers, _):
        url = urlsplit(target)
        path, query = unquote(url.path).strip("/"), dict(parse_qsl(url.query))
        request = Request(path, query, headers["Authorization"])
        return self.reply(request) if len(target) <= 8190 else Reply(400, {})

    def reply(self, request):
        self.requests.append(request)
        if interference := self.interfere(request):
            return interference
        if request.query.get("cursor", "*") != "*" and not request.authorization:
            return Reply(401, {"error": "Unauthorized", "message": "Cursors need a key."})
        cost = 0 if "/" in request.path else 10 if ".search:" in str(request.query) else 1
        if cost > self.credits:
            return BUDGET_SPENT
        self.credits -= cost
        try:
            reply = self.answer(request)
        except (KeyError, ValueError) as error:
            return Reply(400, {"error": "Invalid query parameters error.", "message": str(error)})
        self.answered.append(request)
        return reply

    def answer(self, request):
        entity, _, identifier = request.path.partition("/")
        query = request.query
        if entity not in self.entities:
            return Reply(404, b"Not Found")
        if set(query) - PARAMETERS or int(query.get("per_page", 25)) > 100:
            raise ValueError("invalid parameter")
        records = self.entities[entity]
        if "ror" in identifier:
            found = [r for r in records if _short(r.get("ror")) == identifier[-9:]]
            return Reply(200, _select(found[0], query)) if found else Reply(404, b"Not Found")
        if identifier:
            identifier = self.merged.get(identifier, identifier)
            kind, value = re.fullmatch("(?:(doi|pmid):)?(.*)", identifier).groups()
            found = [r for r in records if value in _VALUES[kind or "ids.openalex"](r)]
            return Reply(200, _select(found[0], query)) if found else Reply(404, b"Not Found")
        if ".search:" in query.get("filter", "") and query.get("include_pulled") != "true":
            records = [record for record in records if not record.get("is_pulled")]
        for condition in filter(None, query.get("filter", "").split(",")):
            condition = re.sub(r"W\d+", lambda old: self.merged.get(old[0], old[0]), condition)
            records = list(filter(_test(*condition.split(":", 1)), records))
        return Reply(200, _page(records, query))


def _page(records, query):
    size = int(query.get("per_page", 25))
    if "sample" in query:
        if int(query["sample"]) > 10_000 or "cursor" in query:
            raise ValueError("a sample has at most 10,000 records and is paged by number")
        count = min(len(records), int(query["sample"]))
        records = random.Random(query["seed"]).sample(records, count)
    cursor = query.get("cursor")
    start = int(cursor.strip("*") or 0) if cursor else (int(query.get("page", 1)) - 1) * size
    results = [_select(record, query) for record in records[start : start + size]]
    for result in results:
        if "authorships" in result:
            result["authorships"] = result["authorships"][:100]
    following = str(start + size) if cursor and results else None
    return {"meta": {"count": len(records), "next_cursor": following}, "results": results}


def _select(record, query):
    return {name: record.get(name) for name in query.get("select", ",".join(record)).split(",")}


def _short(identifier):
    return (identifier or "").rpartition("/")[2]


def _doi(record):
    return (record.get("doi") or "").lower().removeprefix("https://doi.org/")


def _tokens(text):
    folded = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.lower()))
    return set(re.findall(r"\w+(?:['.]\w+)*", folded.replace("’", "'"))) - {"a", "an", "the"}


_VALUES = {
    "ids.openalex": lambda r: [_short(r["id"])],
    "doi": lambda r: [_doi(r), *map(_doi, r.get("locations") or ()), *r.get("unshown_dois", ())],
    "pmid": lambda r: [_short(r.get("ids", {}).get("pmid"))],
    "type": lambda r: [r.get("type")],
    "language": lambda r: [r.get("language")],
    "country_code": lambda r: [r.get("country_code")],
    "has_abstract": lambda r: [str(bool(r.get("abstract_inverted_index"))).lower()],
    "primary_topic.field.id": lambda r: [
        _short((r.get("primary_topic") or {}).get("field", {}).get("id"))
    ],
    "primary_location.source.issn": lambda r: (
        r.get("primary_location", {}).get("source", {}).get("issn", [])
    ),
    "authorships.institutions.lineage": lambda r: [
        _short(each)
        for a in r["authorships"]
        for institution in a.get("institutions", [])
        for each in institution["lineage"]
    ],
    "funders.id": lambda r: [_short(each["id"]) for each in r.get("funders", [])],
    "authorships.author.id": lambda r: [_short(a["author"]["id"]) for a in r["authorships"]],
}
_COUNTS = {
    "referenced_works_count": lambda r: len(r.get("referenced_works") or ()),
    "authors_count": lambda r: len(r["authorships"]),
    "works_count": lambda r: r.get("works_count", 0),
}


def _test(name, value):
    if name == "title.search":
        if re.search(r'[?*|!"]|\b(AND|OR|NOT)\b', value) or not value.strip():
            raise ValueError("search syntax")
        wanted = _tokens(value)
        return lambda record: wanted <= _tokens(record.get("title") or "")
    if name in _COUNTS:
        sign = {">": 1, "<": -1}[value[0]]
        return lambda record: sign * (_COUNTS[name](record) - int(value[1:])) > 0
    if name == "from_publication_date":
        return lambda record: record["publication_date"] >= value
    if name == "to_publication_date":
        return lambda record: record["publication_date"] <= value
    if name == "publication_year":
        first, last = map(int, value.split("-"))
        return lambda record: first <= (record["publication_year"] or 0) <= last
    values, options = _VALUES[name], set(value.split("|"))
    if len(options) > 100:
        raise ValueError("at most 100 values")
    return lambda record: not options.isdisjoint(values(record))
