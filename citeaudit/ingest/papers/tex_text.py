"""Expanded LaTeX as text with links, through pylatexenc."""

import logging
import re
from collections import Counter
from collections.abc import Callable
from typing import Any

from pylatexenc import latex2text, latexwalker, macrospec

from citeaudit.core.papers.document import count_markers, link, one_line
from citeaudit.core.papers.records import FIGURE, FORMULA, TABLE
from citeaudit.ingest.papers.tex_citations import with_plain_citations

HEADING = "\ue004"  # opens a paragraph that is a heading; its level follows as one digit
MAX_INLINE_FORMULA = 15  # characters; "$k$" and "$95\%$" read better as they are

_LEVELS = {"chapter": 0, "section": 1, "subsection": 2, "subsubsection": 3, "paragraph": 4}
_FLOATS = (
    "figure table wrapfigure wraptable sidewaystable sidewaysfigure longtable tabular tabularx "
    "algorithm algorithmic tikzpicture lstlisting minted verbatim"
)
_FORMULAS = "equation align alignat eqnarray gather multline flalign displaymath math"
# Commands by their arguments. Those of the first table vanish; the others leave their last.
_SILENT = {
    "*[{": "label vspace hspace includegraphics nocite bibliography bibliographystyle index thanks "
    "Thanks "
    "todo color pagestyle thispagestyle documentclass usepackage title author date ding phantom "
    "vphantom hphantom marginpar affiliation email keywords textsuperscript fontfamily",
    "{{": "setlength addtolength setcounter addtocounter fontsize rule",
    "[": "footnotemark printbibliography",
    "": "maketitle today",
}
_WRAPPERS = {
    "[{{": "textcolor colorbox parbox href foreignlanguage raisebox scalebox hyperlink",
    "{{{": "resizebox",
    "[{": "mbox hbox fbox texttt textsf textup textnormal underline uline url hyperref",
}
_WORDS = {
    "xspace": "", "newline": " ", "\\": " ", "par": "\n\n", "newblock": " ", "-": "", "@": "",
    "LaTeX": "LaTeX", "TeX": "TeX", "S": "§", "eg": "e.g.", "ie": "i.e.",
}  # fmt: skip

logging.getLogger("pylatexenc").setLevel(logging.ERROR)  # it warns of all that it tolerates


class Converter:
    def __init__(self) -> None:
        self.skipped: Counter[str] = Counter()
        rules: list[tuple[str, str, Callable[[Any], str]]] = [
            ("cite citet", "[[{", self._citation),
            (" ".join(_LEVELS), "*[{", self._heading),
            ("footnote footnotetext", "[{", self._footnote),
            ("caption", "*[{", self._float),
            ("ref eqref pageref autoref cref Cref", "*{", _cross_reference),
            ("textsc", "{", lambda node: self._last(node).upper()),
            ("ensuremath", "{", lambda node: _inline_formula(self._last(node))),
            ("item", "[", lambda node: f"\n\n{self._last(node)} "),
            *((names, arguments, lambda node: "") for arguments, names in _SILENT.items()),
            *((names, arguments, self._last) for arguments, names in _WRAPPERS.items()),
        ]
        macros = [(name, spec, rule) for names, spec, rule in rules for name in names.split()]
        environments = {
            **dict.fromkeys(_starred(_FLOATS), self._float),
            **dict.fromkeys(_starred(_FORMULAS), lambda node: f" {FORMULA} "),
            **dict.fromkeys(["comment", "thebibliography", "abstract", "acks"], lambda node: ""),
        }
        self._syntax = latexwalker.get_default_latex_context_db()
        self._syntax.add_context_category(
            "papers",
            macros=[macrospec.MacroSpec(name, spec) for name, spec, _ in macros],
            environments=[
                *(macrospec.EnvironmentSpec(name, "{{") for name in _starred("CJK")),
                *(macrospec.EnvironmentSpec(name, "[") for name in _starred("enumerate itemize")),
                macrospec.EnvironmentSpec("minipage", "[{"),
            ],
            prepend=True,
        )
        meanings = latex2text.get_default_latex_context_db()
        meanings.add_context_category(
            "papers",
            macros=[
                *(latex2text.MacroTextSpec(name, rule) for name, _, rule in macros),
                *(latex2text.MacroTextSpec(name, word) for name, word in _WORDS.items()),
            ],
            environments=[latex2text.EnvironmentTextSpec(*pair) for pair in environments.items()],
            prepend=True,
        )
        self._writer = _Writer(latex_context=meanings, strict_latex_spaces=True)

    def text(self, latex: str) -> str:
        if not re.search(r"[\\{}$~`&]|--|''", latex):  # most names and titles; the parser is slow
            return latex
        latex = with_plain_citations(latex)
        walker = latexwalker.LatexWalker(latex, latex_context=self._syntax, tolerant_parsing=True)
        return str(self._writer.nodelist_to_text(walker.get_latex_nodes()[0]))

    def _argument(self, argument: Any) -> str:
        nodes = getattr(argument, "nodelist", [argument] if argument else [])
        return str(self._writer.nodelist_to_text(nodes))

    def _last(self, node: Any) -> str:
        return self._argument(_arguments(node)[-1])

    def _citation(self, node: Any) -> str:
        *_, first, second, keys = _arguments(node)
        marker = link(re.findall(r"[^\s,{}]+", keys.latex_verbatim() if keys else ""))
        before = self._argument(first) if second else ""
        after = self._argument(second or first)
        return f" ({before} {marker}, {after})" if before or after else marker

    def _heading(self, node: Any) -> str:
        return f"\n\n{HEADING}{_LEVELS[node.macroname]}{one_line(self._last(node))}\n\n"

    def _footnote(self, node: Any) -> str:
        self.skipped["marker_in_footnote"] += count_markers(self._last(node))
        return ""

    def _float(self, node: Any) -> str:
        inside = self._argument(node) if hasattr(node, "nodelist") else self._last(node)
        self.skipped["marker_in_table_or_figure"] += count_markers(inside)
        return " "


class _Writer(latex2text.LatexNodes2Text):  # type: ignore[misc]
    def math_node_to_text(self, node: Any) -> str:
        if getattr(node, "displaytype", "display") == "display":
            return f" {FORMULA} "
        return _inline_formula(self.nodelist_to_text(node.nodelist))


def _inline_formula(text: str) -> str:
    plain = one_line(re.sub("[_^]", "", text))
    return plain if len(plain) <= MAX_INLINE_FORMULA or count_markers(plain) else FORMULA


def _cross_reference(node: Any) -> str:
    """Numbers are unknown without typesetting. What \\autoref points to shows in its label."""
    label = _arguments(node)[-1]
    if node.macroname in ("ref", "eqref", "pageref") or not label:
        return "N"
    kinds = {"fig": FIGURE, "tab": TABLE, "eq": "Equation N"}
    written = label.latex_verbatim().lstrip("{").lower()
    return next((word for kind, word in kinds.items() if written.startswith(kind)), "Section N")


def _arguments(node: Any) -> list[Any]:
    """A command at the very end of the text has none."""
    return [None] * 3 + (node.nodeargd.argnlist if node.nodeargd else [])


def _starred(names: str) -> list[str]:
    return [name + star for name in names.split() for star in ("", "*")]
