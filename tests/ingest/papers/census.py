"""Linked citation markers, counted by patterns on the source and without any of our readers."""

import json
import re
from dataclasses import dataclass

from citeaudit.core.papers.names import fold

_XML_ASIDES = r"<(fig|table-wrap|figure|note|fn|supplementary-material)[ >].*?</\1>"
_TEX_ASIDES = (
    r"\\begin\{(figure|table|abstract)\*?\}.*?\\end\{\1\*?\}"
    r"|\\footnote\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
)


@dataclass
class Census:
    in_prose: int
    with_asides: int  # also in tables, figures and footnotes
    keys: set[str]


def census(path):
    count = {".json": _s2orc, ".tex": _latex}.get(path.suffix, _xml)
    return count(path)


def cited_titles(paper):
    """The start of each title: extraction from PDF adds and drops words at the end."""
    works = (work for slot in paper.slots for work in slot.references)
    return {fold(work.title or work.raw or "").replace(" ", "")[:30] for work in works}


def _xml(path):
    text = path.read_text(encoding="utf-8")
    parts = r'<body>.*?</body>|<app-group>.*?</app-group>|<div type="annex">.*?(?=<div type=)'
    body = " ".join(re.findall(parts, text.partition("<sub-article")[0], re.DOTALL))

    def keys(markup):
        tags = re.findall(r'<x?ref [^>]*type="bibr"[^>]*>', markup)
        return " ".join(re.findall(r'(?:rid|target)="#?([^"]+)"', " ".join(tags))).split()

    prose = re.sub(_XML_ASIDES, "", body, flags=re.DOTALL)
    return Census(len(keys(prose)), len(keys(body)), set(keys(body)))


def _s2orc(path):
    record = json.loads(path.read_bytes())
    parse = next(value for name, value in record.items() if name.endswith("_parse") and value)
    spans = [span for block in parse["body_text"] for span in block["cite_spans"]]
    keys = [span["ref_id"] for span in spans if span["ref_id"] in parse["bib_entries"]]
    return Census(len(keys), len(keys), set(keys))


def _latex(path):
    def contents(pattern):
        files = sorted(path.parent.rglob(pattern))
        return "\n".join(file.read_text(encoding="utf-8", errors="replace") for file in files)

    known = set(re.findall(r"@\w+\s*\{\s*([^,\s]+)", contents("*.bib").lower()))
    known.update(re.findall(r"\\bibitem\[.*?\]\{(.*?)\}", contents("*.bbl").lower(), re.DOTALL))

    def keys(latex):
        lists = re.findall(r"\\(?:new)?cite[pt]?\s*(?:\[[^\]]*\])*\{([^}]*)\}", latex)
        return [key for key in re.findall(r"[^,\s]+", ",".join(lists)) if key.lower() in known]

    text = re.sub(r"(?<!\\)%.*", "", contents("*.tex"))
    prose = re.sub(_TEX_ASIDES, "", text, flags=re.DOTALL)
    return Census(len(keys(prose)), len(keys(text)), set(keys(text)))
