"""Which of the works that the lookups returned a reference means, and which lookups it lacks."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property

from citeaudit.core.candidates import Candidate, are_versions, is_preprint
from citeaudit.core.citations import Citation, is_preprint_doi
from citeaudit.core.comparing.titles import Likeness, is_distinctive
from citeaudit.core.grading import grade_of, problems_of, rival_doi
from citeaudit.core.resolution import CitedWork, Lookup, LookupKind, Problem, Resolution
from citeaudit.core.titles import normalise_title

Key = tuple[LookupKind, str]
Lookups = Mapping[Key, Lookup]  # only those that succeeded

EXACT_KINDS: tuple[LookupKind, ...] = ("doi", "title")
_DOI_KINDS: tuple[LookupKind, ...] = ("doi", "crossref_doi", "registry")
_SEARCH_KINDS: tuple[LookupKind, ...] = ("near", "crossref_search")


def match(
    citation: Citation, lookups: Lookups, kinds: Collection[LookupKind] = EXACT_KINDS
) -> Resolution:
    return Match(citation, lookups, kinds).resolution


class Match:
    """What the lookups so far make of one reference. `kinds` are those that are to be made."""

    def __init__(self, citation: Citation, lookups: Lookups, kinds: Collection[LookupKind]) -> None:
        self.citation, self._lookups, self._kinds = citation, lookups, kinds
        self.consulted: set[Key] = set()
        self._under_doi = self._works(*((kind, citation.doi) for kind in _DOI_KINDS))
        self._under_doi += self._works(("id", citation.index_id))
        self._by_title = self._lookup("title", citation.title_query)
        searched = self._works(("title", citation.title_query))
        searched += self._works(*((kind, citation.search_query) for kind in _SEARCH_KINDS))
        self._candidates = self._compared([*self._under_doi, *searched])
        self._best, self._is_ambiguous = self._choose()
        self._versions = self._versions_of(self._best) if self._best else []
        self._problems = problems_of(self._versions) if self._best else {}
        self._work = _main_version(self._versions) if self._best else None
        self.needed = self._missing(self._needs())
        self.wanted = self.needed + self._missing(self._wishes())

    @cached_property
    def resolution(self) -> Resolution:
        """`unchecked` while a lookup that could change the grade has not succeeded."""
        if self.needed:
            return Resolution(grade="unchecked")
        problems = self._problems | self._doi_problem()
        if not self._best:
            grade = "ambiguous" if self._is_ambiguous else "not_found"
            return Resolution.model_validate({"grade": grade, "problems": problems})
        return Resolution(
            grade=grade_of(problems),
            matched_by="doi" if self._best.is_named_by_doi else "title",
            work=self._work,
            problems=problems,
        )

    def _lookup(self, kind: LookupKind, query: str | None) -> Lookup | None:
        if not query or kind not in self._kinds:
            return None
        self.consulted.add((kind, query))
        return self._lookups.get((kind, query))

    def _works(self, *keys: tuple[LookupKind, str | None]) -> list[CitedWork]:
        return [work for key in keys if (lookup := self._lookup(*key)) for work in lookup.works]

    def _compared(self, works: Sequence[CitedWork]) -> list[Candidate]:
        named = {work.work_id for work in self._under_doi}
        distinct = {work.work_id: work for work in works}
        return [Candidate.of(self.citation, w, has_doi=i in named) for i, w in distinct.items()]

    def _choose(self) -> tuple[Candidate | None, bool]:
        """The best candidate, by DOI before title, or else whether several might be meant."""
        if named := [each for each in self._candidates if each.is_named_by_doi]:
            return max(named, key=lambda each: (each.title, _standing(each.work))), False
        is_partial = bool(self._by_title and self._by_title.is_partial)
        fitting = [each for each in self._candidates if each.is_named_by_title]
        if not fitting:
            return None, is_partial
        if len(fitting) > 1:
            most = max(each.evidence for each in fitting)
            fitting = [each for each in fitting if each.evidence == most]
        best, *tied = sorted(fitting, key=lambda each: _standing(each.work), reverse=True)
        is_unproven = is_partial and not best.authors.shared
        if is_unproven or not all(_stands_above(best.work, each.work) for each in tied):
            return None, True
        return best, False

    def _versions_of(self, best: Candidate) -> list[Candidate]:
        """It comes first, and then the other records of its work, from any source."""
        known = {each.work.work_id for each in self._candidates}
        namesakes = self._works(("title", normalise_title(best.work.title)))
        pool = self._candidates + self._compared([w for w in namesakes if w.work_id not in known])
        versions = [best, *(e for e in pool if e is not best and are_versions(best.work, e.work))]
        # OpenAlex has the citations of a registry's record, and Crossref has the retractions.
        copies = self._works(*(_counterpart(each.work) for each in versions))
        known = {each.work.work_id for each in versions}
        return versions + self._compared([work for work in copies if work.work_id not in known])

    def _missing(self, keys: Iterator[tuple[LookupKind, str | None]]) -> list[Key]:
        asked = [(kind, query) for kind, query in keys if query and kind in self._kinds]
        return [key for key in asked if not self._lookup(*key)]

    def _needs(self) -> Iterator[tuple[LookupKind, str | None]]:
        citation, best = self.citation, self._best
        yield "id", citation.index_id
        if not self._is_doi_its_own or "title" in self._problems:
            yield "doi", citation.doi
            yield "crossref_doi", citation.doi
            if not self._works(("crossref_doi", citation.doi)):
                yield "registry", citation.doi
        if self._work and not self._work.is_indexed:
            yield "doi", self._work.doi
        if not citation.title_query or (best and best.is_named_by_doi):
            return
        is_sure = best and best.authors.shared and best.title >= Likeness.PART
        if not is_sure or self._problems.keys() - {"retracted"}:
            yield "title", citation.title_query
        if not best or "title" in self._problems or (best.authors.is_contradicted and not is_sure):
            yield "crossref_search", citation.search_query
            if citation.leading_names:
                yield "near", citation.search_query

    def _wishes(self) -> Iterator[tuple[LookupKind, str | None]]:
        """Lookups that improve on a match, and whose failure leaves it standing."""
        yield "doi", self.citation.doi
        if is_preprint(self._work) if self._work else is_preprint_doi(self.citation.doi):
            yield "title", self.citation.title_query
        if self._work and self._work.is_indexed and not is_preprint(self._work):
            yield _counterpart(self._work)

    @property
    def _is_doi_its_own(self) -> bool:
        return any(e.has_doi or self.citation.doi in e.work.dois for e in self._versions)

    def _doi_problem(self) -> dict[Problem, str]:
        doi = self.citation.doi
        if not doi or self._is_doi_its_own:
            return {}
        registry = self._lookup("registry", doi)
        rival = rival_doi(doi, self._versions)
        instead = f"the record has {rival}" if rival else ""
        if titled := [work for work in self._under_doi if work.title]:
            fault = f"it belongs to “{titled[0].title}”"
        elif registry:
            if registry.is_registered:
                return {}
            fault = "it is not registered"
        else:
            fault = ""
        said = ", and ".join(filter(None, (fault, instead)))
        return {"doi": said} if said else {}


def _counterpart(work: CitedWork) -> tuple[LookupKind, str | None]:
    return "crossref_doi" if work.is_indexed else "doi", work.doi


def _main_version(versions: Sequence[Candidate]) -> CitedWork:
    """One record for all versions, or a work's citations would depend on how it was cited."""
    own, *others = (each.work for each in versions)
    if not (is_distinctive(own.title) or is_preprint(own)):
        others = [work for work in others if work.dois & own.dois]
    indexed = {doi for work in (own, *others) if work.is_indexed for doi in work.dois}
    works = [work for work in (own, *others) if work.is_indexed or work.doi not in indexed]
    return max(works, key=_standing)


def _stands_above(a: CitedWork, b: CitedWork) -> bool:
    return are_versions(a, b) and (_standing(a) > _standing(b) or not a.is_indexed)


def _standing(work: CitedWork) -> tuple[bool, bool, int]:
    """A publication goes before its preprint, so that its DOI needs no search for a better one."""
    return not is_preprint(work), work.is_indexed, work.cited_by_count or 0
