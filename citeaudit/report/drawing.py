"""Plain SVG: text that wraps, marks, and scales with round ticks."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from markupsafe import escape

WIDTH = 430  # narrow enough to be read on a phone
LINE = 14
# A saved figure has these colours. The page's style sheet swaps each for a dark screen.
INK, GREY, RULE, BAND, PAPER = "#1c2733", "#566371", "#c9d1d9", "#e8ecf0", "#ffffff"
BLUE, RED, AMBER = "#1b5fa5", "#b93a0e", "#855000"
COLOURS = {"ink": INK, "grey": GREY, "rule": RULE, "band": BAND, "paper": PAPER}
COLOURS |= {"blue": BLUE, "red": RED, "amber": AMBER}

_SHAPES = {
    "circle": "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0 -8 0",
    "dot": "m-2.5 0a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0 -5 0",
    "diamond": "m0 -6l6 6l-6 6l-6 -6z",
    "square": "m-4 -4h8v8h-8z",
    "up": "m0 -5l5 9h-10z",
    "down": "m0 5l5 -9h-10z",
    "cross": "m-1.5 -5h3v3.5h3.5v3h-3.5v3.5h-3v-3.5h-3.5v-3h3.5z",
}
_RATIO_TICKS = (0.01, 0.03, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 100)


class Drawing:
    """It grows downwards: `height` is where the next thing goes."""

    def __init__(self) -> None:
        self.parts: list[str] = []
        self.height = 0.0

    def add(self, tag: str, content: str = "", **attributes: float | str) -> None:
        written = "".join(
            f' {name.replace("_", "-")}="{value if isinstance(value, str) else round(value, 2)}"'
            for name, value in attributes.items()
        )
        self.parts.append(f"<{tag}{written}>{escape(content)}</{tag}>")

    def text(self, x: float, y: float, text: str, anchor: str = "", **style: float | str) -> None:
        """`y` is the middle of the line."""
        self.add("text", text, x=x, y=y + 4, **style, **{"text_anchor": anchor} if anchor else {})

    def lines(self, x: float, top: float, lines: Iterable[str], **style: float | str) -> None:
        for number, line in enumerate(lines):
            self.add("text", line, x=x, y=top + LINE * number + 11, **style)

    def paragraph(self, text: str, size: float = 12, **style: float | str) -> None:
        for line in wrapped(text, WIDTH * 11 / size):  # bold letters are wider
            self.add("text", line, x=0, y=self.height + size, font_size=size, **style)
            self.height += size + 3

    def rule(self, x: float, y: float, x2: float, y2: float, colour: str, width: float = 1) -> None:
        self.add("path", d=f"M{x:.1f} {y:.1f}L{x2:.1f} {y2:.1f}", stroke=colour, stroke_width=width)

    def mark(self, x: float, y: float, shape: str, colour: str) -> None:
        self.add("path", d=f"M{x:.1f} {y:.1f}{_SHAPES[shape]}", fill=colour)

    def legend(self, entries: Iterable[tuple[str, str, str]]) -> None:
        """From (words, colour, shape)."""
        x = 0.0
        self.height += 6
        for words, colour, shape in entries:
            if x and x + width_of(words) + 16 > WIDTH:
                x, self.height = 0, self.height + LINE + 3
            self.mark(x + 6, self.height + 7, shape, colour)
            self.text(x + 16, self.height + 7, words)
            x += width_of(words) + 30
        self.height += LINE + 2


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    start: float
    end: float
    is_log: bool = False

    @classmethod
    def over(
        cls, values: Iterable[float | None], start: float, end: float, *, is_log: bool = False
    ) -> Self:
        known = [value for value in values if value is not None] or [0]
        low, high = min(known), max(known)
        if is_log:
            return cls(low / 1.1, high * 1.1, start, end, is_log)
        room = (high - low) * 0.06 or abs(high) * 0.1 or 1
        return cls(low - room, high + room, start, end)

    def __call__(self, value: float) -> float:
        low, at, high = map(math.log if self.is_log else float, (self.low, value, self.high))
        return self.start + (self.end - self.start) * (at - low) / (high - low)

    def ticks(self, most: int = 5) -> list[float]:
        if self.is_log:
            inside = [tick for tick in _RATIO_TICKS if self.low <= tick <= self.high]
            return inside if len(inside) <= most else [t for t in inside if math.log10(t) % 1 == 0]
        power = 10.0 ** math.floor(math.log10((self.high - self.low) / most))
        for step in (power * each for each in (1, 2, 5, 10)):
            steps = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
            if len(steps) <= most:
                break
        return [round(step * each, 10) for each in steps]


def tick_label(value: float, unit: str = "") -> str:
    text = f"{100 * value:zg}%" if unit == "share" else f"{value:z,g}" + "%" * (unit == "percent")
    return text.replace("-", "−")


def width_of(text: str) -> float:
    """In Arial at 12 pixels, and seldom too little."""
    return sum(
        3.8 if letter in " .,:;'iljtfrI()-" else
        12 if letter in "MWmw%@" or letter > "\u2dff" else
        8.7 if letter.isupper() else 6.8
        for letter in text
    )  # fmt: skip


def wrapped(text: str, width: float) -> list[str]:
    """Breaks after spaces and hyphens, and within a word only if it must."""
    lines, line, used = [], "", 0.0
    for letter in text:
        if letter != " " and used + width_of(letter) > width:
            cut = max(map(line.rfind, " -_")) + 1 or len(line)
            lines.append(line[:cut])
            line = line[cut:]
            used = width_of(line)
        line, used = line + letter, used + width_of(letter)
    return [*lines, line] if line else lines
