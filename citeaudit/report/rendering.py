"""The template environments, in which all text is escaped unless it is marked safe."""

import re
from functools import cache
from unicodedata import normalize
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape
from pylatexenc.latexencode import UnicodeToLatexEncoder

from citeaudit.core.user_text import one_line
from citeaudit.report import wording
from citeaudit.report.audit import ROW_KEY
from citeaudit.report.differences import highlighted
from citeaudit.report.drawing import COLOURS

_LOADER = PackageLoader("citeaudit.report")
_ENCODER = UnicodeToLatexEncoder(unknown_char_warning=False)


def _data_url(text: str) -> str:
    """Base64 would add a third to what is half of a large page."""
    return "data:text/plain;charset=utf-8," + quote(text, safe=" ,/:;=+()[]{}\\$@*!|^")


def _with_code(text: str) -> Markup:
    """Messages set commands and settings between backticks."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


@cache
def _latex_letter(letter: str) -> str:
    return str(_ENCODER.unicode_to_latex(letter))


def _latex(value: object) -> str:
    text = "".join(map(_latex_letter, normalize("NFC", one_line(str(value)))))
    # After a line break, LaTeX would take these for the break's own arguments.
    return re.sub(r"^[\[*]", r"{\g<0>}", text)


HTML = Environment(
    loader=_LOADER, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)
HTML.filters |= {
    "data_url": _data_url,
    "with_code": _with_code,
    "label": wording.label,
    "model_label": wording.model_label,
    "counted": wording.counted,
    "listed": wording.listed,
    "number": wording.number,
    "slug": wording.slug,
}
HTML.globals |= {"highlighted": highlighted, "ROW_KEY": ROW_KEY, "COLOURS": COLOURS}
LATEX = Environment(
    loader=_LOADER,
    finalize=_latex,
    undefined=StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
    variable_start_string="<<",
    variable_end_string=">>",
    block_start_string="<%",
    block_end_string="%>",
)
