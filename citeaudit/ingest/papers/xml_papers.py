"""A paper in XML, which is TEI or JATS."""

from citeaudit.core.papers.document import Document, UnreadablePaperError
from citeaudit.ingest.papers.jats import read_jats
from citeaudit.ingest.papers.markup import parse_xml
from citeaudit.ingest.papers.tei import read_tei


def read_xml(data: bytes) -> Document | None:
    """None for XML of some other kind."""
    root = parse_xml(data)
    if teis := root.xpath("descendant-or-self::tei"):
        return read_tei(teis[0])
    # PubMed Central's services wrap an article in an envelope.
    articles = root.xpath("descendant-or-self::article[front or body]")
    if len(articles) > 1:
        raise UnreadablePaperError(f"it holds {len(articles)} articles; save one to a file")
    return read_jats(articles[0]) if articles else None
