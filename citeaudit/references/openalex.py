"""Look DOIs, ids and titles up in OpenAlex's API."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from citeaudit.core.citations import Citation, without_version
from citeaudit.core.comparing.titles import bare_title, likeness, main_titles
from citeaudit.core.errors import BadInputError
from citeaudit.core.resolution import CitedWork, Lookup
from citeaudit.ingest.openalex.client import PAGE_SIZE, OpenAlex
from citeaudit.ingest.openalex.connection import RefusedQueryError
from citeaudit.ingest.openalex.records import Json
from citeaudit.references.works import FIELDS, cited_work, lookup_of

MAX_SEARCH_WORDS = 40

FILTER_SAFE_DOI = re.compile(r"[\w./()-]{1,80}", re.ASCII)
# A comma, ? or * is refused even when escaped, and the rest are operators. Dots and apostrophes
# inside a word stay, because the index keeps "don't" and "2.0" whole.
_SEARCH_SYNTAX = re.compile(r"""\d+(?:,\d{3})+|[!"#$%&()*+,/:;<=>?@[\\\]^`|~“”-]|\B['.]|['.]\B""")


class OpenAlexSearch:
    def __init__(self, api: OpenAlex, source: str) -> None:
        self._api, self._source = api, source

    def dois(self, dois: Sequence[str]) -> list[Lookup]:
        """Either DOIs that a filter can hold, or one that it cannot."""
        asked = {doi: without_version(doi) for doi in dois}
        is_listed = FILTER_SAFE_DOI.fullmatch(dois[0])
        condition = f"doi:{'|'.join(asked.values())}"
        found, has_more = self._page(condition) if is_listed else ([], True)
        works = self._works(found)
        # The filter knows every DOI of a work, but the record may show only some of them.
        is_unclear = has_more or any(work.dois.isdisjoint(asked.values()) for work in works)
        lookups = []
        for query, doi in asked.items():
            own = [work for work in works if doi in work.dois]
            own = own or (self._single(f"doi:{quote(doi, safe='')}") if is_unclear else [])
            lookups.append(lookup_of("doi", query, self._source, own))
        return lookups

    def ids(self, ids: Sequence[str]) -> list[Lookup]:
        """Either OpenAlex's ids, or one of PubMed's. A merged work is found when asked alone."""
        listed = self._works(self._page(f"ids.openalex:{'|'.join(ids)}")[0]) if ids[1:] else []
        by_id = {work.work_id: [work] for work in listed}
        return [lookup_of("id", i, self._source, by_id.get(i) or self._single(i)) for i in ids]

    def title(self, citation: Citation) -> Lookup:
        works, has_more = self._search(bare_title(citation.title), citation)
        return lookup_of("title", citation.title_query, self._source, works, has_more)

    def near(self, citation: Citation) -> Lookup:
        """A search needs every word to be right, so all that it can forgive is a subtitle."""
        mains = main_titles(bare_title(citation.title))
        works = self._search(mains[0], citation)[0] if mains else []
        return lookup_of("near", citation.search_query, self._source, works)

    def _search(self, text: str, citation: Citation) -> tuple[list[CitedWork], bool]:
        words = _SEARCH_SYNTAX.sub(" ", text.lower().replace("’", "'")).split()
        if not words:
            return [], False
        found, has_more = self._page(f"title.search:{' '.join(words[:MAX_SEARCH_WORDS])}")
        title, printed = citation.title, citation.reference.raw
        alike = [each for each in found if likeness(title, _read(each).title, printed)]
        return self._works(alike), has_more

    def _page(self, condition: str) -> tuple[list[Json], bool]:
        """Without `include_pulled`, retracted and withdrawn works are hidden."""
        query: Json = {"filter": condition, "select": FIELDS, "include_pulled": "true"}
        page = self._api.get("works", query | {"per_page": PAGE_SIZE})
        return page["results"], ((page.get("meta") or {}).get("count") or 0) > len(page["results"])

    def _single(self, identifier: str) -> list[CitedWork]:
        record = self._api.get(f"works/{identifier}", {"select": FIELDS})
        return [_read(record)] if record else []

    def _works(self, found: Sequence[Json]) -> list[CitedWork]:
        return [_read(self._api.with_all_authors(record)) for record in found]


def _read(record: Json) -> CitedWork:
    """Nobody can mend OpenAlex's record, so it fails its own lookup and no other."""
    try:
        return cited_work(record)
    except BadInputError as error:
        raise RefusedQueryError(str(error)) from error
