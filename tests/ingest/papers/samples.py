"""One invented paper in each format, with room for a test's own paragraph."""

import json

from citeaudit.core.study.papers import PaperSettings
from citeaudit.ingest.papers.read import read_papers

SURNAMES = [
    "Abara",
    "Berg",
    "Costa",
    "Dubois",
    "Endo",
    "Farouk",
    "Gupta",
    "Haas",
    "Ito",
    "Jain",
    "Kim",
]
WORKS = list(enumerate(SURNAMES, 1))
BIB = "".join(
    f"@article{{k{n}, author={{{name}, Ann}}, title={{Work {n}}}, journal={{Moss}}, year=2001}}\n"
    for n, name in WORKS
)


def xref(number, printed=None):
    return f'<xref ref-type="bibr" rid="r{number}">{printed or number}</xref>'


def ref(number, printed):
    target = f' target="#b{number}"' if number else ""
    return f'<ref type="bibr"{target}>{printed}</ref>'


def jats(text=None, doctype=""):
    entries = "".join(
        f'<ref id="r{n}"><element-citation><name><surname>{name}</surname>'
        f"<given-names>Ann</given-names></name><article-title>Work {n}</article-title>"
        "<source>Moss</source><year>2001</year></element-citation></ref>"
        for n, name in WORKS
    )
    return (
        f"{doctype}<article><front><article-meta><title-group><article-title>On moss"
        "</article-title></title-group><abstract><p>We study moss.</p></abstract></article-meta>"
        f"</front><body><sec><title>Introduction</title><p>{text or f'Moss grows [{xref(1)}].'}</p>"
        f"</sec></body><back><ref-list>{entries}</ref-list></back></article>"
    )


def tei(text=None, title="On moss"):
    entries = "".join(
        f'<biblStruct xml:id="b{n}"><analytic><title>Work {n}</title><author><persName>'
        f"<forename>Ann</forename><surname>{name}</surname></persName></author></analytic><monogr>"
        '<title level="j">Moss</title><imprint><date when="2001-05"/></imprint>'
        "</monogr></biblStruct>"
        for n, name in WORKS
    )
    text = text or f"Moss grows ( {ref(1, 'Abara, 2001)')} ."
    return (
        f'<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><titleStmt><title>{title}</title>'
        "</titleStmt><abstract><p>We study moss.</p></abstract></teiHeader><text><body><div>"
        f'<head n="1">Introduction</head><p>{text}</p></div></body>'
        f"<back><listBibl>{entries}</listBibl></back></text></TEI>"
    )


def latex(text=r"Moss grows~\cite{k1}.", preamble=""):
    return (
        f"\\documentclass{{article}}\n{preamble}\n\\title{{On moss}}\n\\begin{{document}}\n"
        "\\begin{abstract}We study moss.\\end{abstract}\n"
        f"\\section{{Introduction}}\n{text}\n\\bibliography{{refs}}\n\\end{{document}}\n"
    )


def s2orc(text="Moss grows [1].", spans=((11, 14, "B1"),), order=WORKS):
    cites = [{"start": start, "end": end, "ref_id": key} for start, end, key in spans]
    entries = {
        f"B{n}": {
            "title": f"Work {n}",
            "authors": [{"first": "Ann", "last": name}],
            "year": 2001,
            "venue": "Moss",
        }
        for n, name in order
    }
    body = [{"section": "Introduction", "text": text, "cite_spans": cites}]
    parse = {"body_text": body, "bib_entries": entries}
    return json.dumps({"title": "On moss", "abstract": "We study moss.", "pdf_parse": parse})


EACH_FORMAT = {"a.nxml": jats(), "a.tei.xml": tei(), "a.tex": latex(), "a.json": s2orc()}


def read(study, files, **settings):
    for name, content in {"refs.bib": BIB, **files}.items():
        path = study / "papers" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_papers(study, PaperSettings(papers="papers", **settings))


def only_paper(study, files, **settings):
    papers, skipped = read(study, files, **settings)
    assert skipped == []
    [paper] = papers
    return paper


def cited(slot):
    return [int(work.title.split()[1]) for work in slot.references]
