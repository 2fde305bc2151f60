"""Lookups and the coauthorship graph: fetched once for the study, copied into each audit.

The study's stores grow with every audit. A build reads only the audit's own copies, so a later
audit never moves an earlier one's numbers.
"""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain, islice

from citeaudit.core.coauthors import CoauthorGraph, GraphSummary
from citeaudit.core.errors import BadInputError, StoppedEarlyError
from citeaudit.core.masked.synthetic import simulated_records
from citeaudit.core.papers.records import Paper, Reference
from citeaudit.core.records import digest
from citeaudit.core.study.file import Study
from citeaudit.core.study.masked import MaskedSettings
from citeaudit.core.study.metadata import GraphSettings
from citeaudit.experiments.lookups import AuditLookups
from citeaudit.experiments.masked.labels import choose, chosen
from citeaudit.ingest.coauthors.graph import GraphPart, freeze_graph, graph_summary, load_graph
from citeaudit.references.lookups import NeededLookups
from citeaudit.warehouse.audits import Audit, Stop


class Metadata:
    """Its settings may change within an audit: all sources then move to the new ones together."""

    def __init__(self, study: Study, audit: Audit, papers: Sequence[Paper]) -> None:
        settings = study.section(MaskedSettings)
        self._snapshot = settings.metadata_snapshot
        simulated = partial(simulated_records, papers) if settings.simulated_papers else None
        self.lookups = AuditLookups(study, audit, settings.resolver, self._snapshot, simulated)
        self.resolver = self.lookups.settings
        self.graph_settings = (
            GraphSettings(works=self.resolver.works) if simulated else settings.graph
        )
        self._shared_graphs = audit.store.folder(f"graphs/{digest(self._snapshot)}")
        self._graphs = audit.folder("graphs")

    @property
    def is_graph_fetched(self) -> bool:
        graph = self.graph_settings
        return graph is not None and not (graph.works or graph.edges)

    def needed(self, references: Iterable[Reference]) -> NeededLookups:
        return self.lookups.needed(references)

    def prepare(self, references: Sequence[Reference]) -> None:
        """Read the study's own files, so that a bad one is refused before any call is paid for."""
        if self.resolver.works:
            self.lookups.look_up(references)
        if not self.is_graph_fetched:
            self._freeze_graph([])

    def enrich(self, references: Sequence[Reference]) -> list[Stop]:
        """Whatever goes wrong here, the answers that were paid for are still published."""
        try:
            self.lookups.look_up(references)
            if self.is_graph_fetched:
                resolved = self.lookups.resolve(references)
                works = filter(None, (each.work for each in resolved.values()))
                self._freeze_graph(i for w in works for i in (w.first_author_id, w.last_author_id))
        except (StoppedEarlyError, BadInputError) as error:
            if self.is_graph_fetched:  # an earlier one would put the newly cited too far away
                choose(self._graphs, None)
            return [Stop(reason="lookups_stopped", message=str(error))]
        return []

    def graph_summary(self) -> GraphSummary | None:
        name = chosen(self._graphs)
        return graph_summary(self._graphs.folder(name)) if name else None

    def graph(self) -> CoauthorGraph | None:
        name = chosen(self._graphs)
        return load_graph(self._graphs.folder(name)) if name else None

    def _freeze_graph(self, author_ids: Iterable[str | None]) -> None:
        if self.graph_settings is None:
            choose(self._graphs, None)
            return
        with self.lookups.files() as folder:
            summary = freeze_graph(
                self.graph_settings, author_ids, folder=folder, store=self._shared_graphs
            )
        name = digest(self._snapshot, summary.graph_id)
        own = self._graphs.folder(name)
        if graph_summary(own) is None:
            lines = islice(self._shared_graphs.frozen_lines(summary.graph_id), 1, None)
            own.freeze(
                summary.graph_id, chain([summary], map(GraphPart.model_validate_json, lines))
            )
            own.append("graphs", summary)
        choose(self._graphs, name)


def own_reference(paper: Paper) -> Reference:
    """Resolving the citing paper gives its authors' ids and its field."""
    return Reference(title=paper.title, authors=paper.authors, year=paper.year, doi=paper.doi)


def human_references(papers: Sequence[Paper]) -> list[Reference]:
    cited = (each for paper in papers for slot in paper.slots for each in slot.references)
    return list(dict.fromkeys([*map(own_reference, papers), *cited]))
