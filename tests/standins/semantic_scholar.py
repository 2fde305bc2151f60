"""A loopback stand-in for Semantic Scholar's list of a paper's references."""

from collections import namedtuple
from urllib.parse import parse_qsl, unquote, urlsplit

from tests.standins.server import Reply, StandIn

Request = namedtuple("Request", "path query key")

BURST = Reply(429, {"message": "Too Many Requests.", "code": "429"})


def edge(contexts, *, title=None, influential=False, **ids):
    """A reference cited in this many passages; None for a null list."""
    return {
        "contexts": None if contexts is None else [f"Passage {n}." for n in range(contexts)],
        "isInfluential": influential,
        "citedPaper": {"paperId": "0" * 40, "externalIds": ids or None, "title": title},
    }


class SemanticScholarStandIn(StandIn):
    """`papers` maps a DOI to its edges, or to None where the publisher withholds them."""

    def __init__(self, papers):
        self.papers, self.requests = papers, []
        self.interfere = lambda request: None
        super().__init__("/graph/v1")

    def handle(self, target, headers, _):
        url = urlsplit(target)
        request = Request(unquote(url.path), dict(parse_qsl(url.query)), headers["x-api-key"])
        self.requests.append(request)
        return self.interfere(request) or self._answer(request)

    def _answer(self, request):
        prefix, suffix = "/graph/v1/paper/DOI:", "/references"
        if not (request.path.startswith(prefix) and request.path.endswith(suffix)):
            return Reply(404, {"message": "Not Found"})
        doi = request.path.removeprefix(prefix).removesuffix(suffix)
        offset, limit = int(request.query.get("offset", 0)), int(request.query.get("limit", 100))
        if limit > 1000 or offset + limit > 9999:
            return Reply(400, {"error": "Unacceptable query params"})
        if doi not in self.papers:
            return Reply(404, {"error": f"Paper with id DOI:{doi} not found"})
        edges = self.papers[doi]
        if edges is None:
            disclaimer = "The following paper fields have been elided by the publisher"
            return Reply(200, {"data": None, "citingPaperInfo": {"disclaimer": disclaimer}})
        more = {"next": offset + limit} if offset + limit < len(edges) else {}
        return Reply(200, {"offset": offset, "data": edges[offset : offset + limit], **more})
