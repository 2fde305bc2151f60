"""A figure: a drawing under its title, with its data."""

from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from citeaudit.report.audit import Row
from citeaudit.report.drawing import AMBER, INK, PAPER, WIDTH, Drawing
from citeaudit.report.tables import as_csv

_FRAME = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="-4 -4 {width} {height}" width="{width}" '
    'height="{height}" font-family="Arial, Liberation Sans, sans-serif" font-size="12" '
    'fill="{ink}"><rect x="-4" y="-4" width="100%" height="100%" fill="{paper}"></rect>{head}'
    '<g transform="translate(0 {top})">{chart}</g></svg>'
)


@dataclass(frozen=True)
class Figure:
    name: str
    title: str
    chart: Drawing
    data: Sequence[Row]
    marks: tuple[str, ...]
    caption: str
    template = "figure.html"

    @property
    def svg(self) -> Markup:
        """The title and marks are drawn in, so that they stay with a saved figure."""
        head = Drawing()
        head.paragraph(self.title, 14, font_weight="bold")
        head.paragraph(" · ".join(self.marks), fill=AMBER, font_weight="bold")
        top = head.height + 8
        return Markup(
            _FRAME.format(
                width=WIDTH + 8,
                height=round(top + self.chart.height + 8),
                ink=INK,
                paper=PAPER,
                head="".join(head.parts),
                top=top,
                chart="".join(self.chart.parts),
            )
        )

    @property
    def csv(self) -> str:
        """Without `row_key`, which only joins other columns."""
        rows = ({k: v for k, v in vars(row).items() if k != "row_key"} for row in self.data)
        return as_csv([row | {"marks": "; ".join(self.marks)} for row in rows])


@dataclass(frozen=True)
class Gallery:
    """A figure that would be taller than a page, in parts."""

    figures: Sequence[Figure]
    caption: str
    template = "gallery.html"
