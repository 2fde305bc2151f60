"""A loopback stand-in for Crossref, DataCite and doi.org, each under a path of its own."""

import re
import time
from urllib.parse import parse_qsl, unquote, urlsplit

from tests.standins.server import Reply, StandIn


def crossref_item(doi, title, authors, year=2020, venue="Tidal Letters", **changes):
    return {
        "DOI": doi,
        "title": [title],
        "author": [dict(zip(("given", "family"), name.split(), strict=True)) for name in authors],
        "issued": {"date-parts": [[year, 6]]},
        "container-title": [venue],
        "type": "journal-article",
    } | changes


class RegistriesStandIn(StandIn):
    """`interfere(path)` may return a Reply to send instead. `others` are other agencies' DOIs."""

    def __init__(self, crossref=(), datacite=(), others=()):
        self.crossref, self.datacite, self.others = list(crossref), list(datacite), list(others)
        self.interfere = lambda path: None
        self.per_second = 1000
        self.requests = []
        super().__init__()
        self.settings = {
            "registries": True,
            "crossref_url": f"{self.url}/crossref",
            "datacite_url": f"{self.url}/datacite",
            "doi_url": f"{self.url}/doi",
        }

    def handle(self, target, headers, _):
        url = urlsplit(target)
        path, query = unquote(url.path), dict(parse_qsl(url.query))
        self.requests.append((path, query, headers, time.monotonic()))
        status, body, own = self.interfere(path) or self._answer(path, query)
        limits = {"x-rate-limit-limit": self.per_second, "x-rate-limit-interval": "1s"}
        return Reply(status, body, limits | own)

    def _answer(self, path, query):
        if path == "/crossref/works":
            items = self._listed(query)[: int(query["rows"])]
            return Reply(200, {"message": {"total-results": len(items), "items": items}})
        service, doi = re.fullmatch(r"/(\w+)/(?:works|dois|api/handles)/(.*)", path).groups()
        if service == "doi":
            known = [*self.others, *(each.get("DOI") or each["doi"] for each in self.crossref)]
            is_known = doi in known
            return Reply(200 if is_known else 404, {"responseCode": 1 if is_known else 100})
        if service == "crossref":
            found = [{"message": item} for item in self.crossref if item["DOI"] == doi]
        else:
            found = [{"data": {"attributes": each}} for each in self.datacite if each["doi"] == doi]
        return Reply(200, found[0]) if found else Reply(404, b"Resource not found.")

    def _listed(self, query):
        if "filter" in query:
            return [
                item for item in self.crossref if f"doi:{item['DOI']}" in query["filter"].split(",")
            ]
        words = set(re.findall(r"\w+", query["query.bibliographic"].lower()))
        return sorted(
            self.crossref, key=lambda item: -len(words & set(item["title"][0].lower().split()))
        )
