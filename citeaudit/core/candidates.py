"""One record set against one reference: what agrees, and whether the reference can mean it."""

import re
from dataclasses import dataclass

from citeaudit.core.citations import Citation, is_preprint_doi, without_version
from citeaudit.core.comparing.authors import Agreement, agreement, printed_agreement
from citeaudit.core.comparing.titles import Likeness, is_distinctive, likeness, similarity
from citeaudit.core.comparing.venues import is_same_venue, names_a_venue
from citeaudit.core.resolution import CitedWork

MAX_YEARS_APART = 2  # a preprint and its publication


@dataclass(frozen=True)
class Candidate:
    citation: Citation
    work: CitedWork
    title: Likeness
    authors: Agreement
    years_after: int | None  # how much later than the record's the written year is
    has_doi: bool  # the written DOI leads to this record

    @classmethod
    def of(cls, citation: Citation, work: CitedWork, *, has_doi: bool) -> "Candidate":
        reference = citation.reference
        title = likeness(citation.title, work.title, reference.raw)
        authors = agreement(reference.authors, work.authors, work.author_count)
        years = [reference.year] if reference.year else []
        if reference.raw:  # its fields are guesses, which count only if the title was guessed well
            years += map(int, re.findall(r"(?<![\d.])(?:1[6-9]|20)\d\d(?!\d)", reference.raw))
            if title != Likeness.SAME or not reference.authors:
                printed = printed_agreement(reference.raw, work.authors)
                authors = printed if printed.has_lead else authors
        gaps = [year - work.year for year in years if work.year]
        return cls(citation, work, title, authors, min(gaps, key=abs, default=None), has_doi)

    @property
    def years_apart(self) -> int:
        return abs(self.years_after or 0)

    @property
    def is_same_venue(self) -> bool:
        written = self.citation.reference.venue
        venues = filter(None, (self.work.venue, *self.work.other_venues))
        return bool(written) and any(is_same_venue(written or "", each) for each in venues)

    @property
    def is_named_by_doi(self) -> bool:
        """A DOI whose record has another title is no match. A typo or a lost subtitle passes."""
        if not self.has_doi:
            return False
        if not self.citation.reference.title or self.title >= Likeness.CLOSE:
            return True
        # A preprint's title may have changed by the time of the record's main version.
        is_of_copy = without_version(self.citation.doi or "") != self.work.doi
        return self._has_its_authors and (is_of_copy or self.title == Likeness.LOOSE)

    @property
    def is_named_by_title(self) -> bool:
        """The less alike the titles are, the more else must agree."""
        authors = self.authors
        is_of_its_time = self.years_apart <= MAX_YEARS_APART or self.work.is_book
        if self.title == Likeness.SAME:
            return self._is_namesake_plausible
        if self.title == Likeness.PART:
            if is_distinctive(self.citation.title) and is_distinctive(self.work.title):
                return self.years_after == 0 or (authors.has_lead and is_of_its_time)
            return self._has_its_authors and (self.years_apart <= 1 or self.work.is_book)
        # A team's next paper often has a title as near as this, so a weak case needs its very year.
        is_of_its_year = self.years_apart <= is_preprint(self.work)
        if self.title == Likeness.CLOSE:
            return self._has_its_authors or (authors.has_lead and is_of_its_year)
        return self.title == Likeness.LOOSE and self._has_its_authors and is_of_its_year

    @property
    def evidence(self) -> tuple[float, ...]:
        """Of several candidates, the one with the most is meant."""
        is_whole_title = self.title >= Likeness.PART
        is_undated = self.years_after is None and self.citation.reference.year
        return (
            bool(self.authors.shared),
            self.title,
            100 if is_whole_title else similarity(self.citation.title, self.work.title),
            self.authors.shared,
            -MAX_YEARS_APART if is_undated else -self.years_apart,
            self.authors.is_whole,
            self.is_same_venue,
        )

    @property
    def is_year_right(self) -> bool:
        """A preprint comes up to two years earlier, and print a year after the online version."""
        is_early = is_preprint(self.work) or self.work.is_deposit
        latest = MAX_YEARS_APART if is_early else 1
        return self.work.is_book or -MAX_YEARS_APART <= (self.years_after or 0) <= latest

    @property
    def is_venue_contradicted(self) -> bool | None:
        """None if the record cannot say: a preprint does not show where it was published."""
        reference, work = self.citation.reference, self.work
        if work.is_book or work.is_deposit or is_preprint(work) or not names_a_venue(work.venue):
            return None
        is_guessed = bool(reference.raw) and self.title != Likeness.SAME
        return names_a_venue(reference.venue) and not is_guessed and not self.is_same_venue

    @property
    def _has_its_authors(self) -> bool:
        return self.authors.has_lead and not self.authors.is_contradicted

    @property
    def _is_namesake_plausible(self) -> bool:
        """A distinctive title names its work whatever else is wrong. A short one needs support."""
        if is_distinctive(self.citation.title):
            return True
        if self.authors.shared:
            is_near = self.years_apart <= MAX_YEARS_APART
            return is_near or self.work.is_book or self._has_its_authors
        if self.authors.is_contradicted:
            is_label = len(self.citation.title_query.split()) <= 2
            return not is_label and self.years_after == 0
        return self.years_apart <= 1


def is_preprint(work: CitedWork) -> bool:
    return is_preprint_doi(work.doi) if work.doi else "rxiv" in (work.venue or "").lower()


def are_versions(a: CitedWork, b: CitedWork) -> bool:
    """Records of one work share a DOI, or else its title, its first author and about its year."""
    if a.work_id == b.work_id or a.dois & b.dois:
        return True
    is_of_one_time = not (a.year and b.year) or abs(a.year - b.year) <= MAX_YEARS_APART
    has_one_lead = agreement(a.authors[:1], b.authors[:1], None).has_lead
    return is_of_one_time and has_one_lead and likeness(a.title, b.title) == Likeness.SAME
