"""A LaTeX paper as one string: files included, comments dropped, its own macros expanded.

pylatexenc does none of this. Nothing is run, and nothing outside the paper's folder is read.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from citeaudit.core.papers.document import PaperTooLargeError, UnreadablePaperError, printable

MAX_DEPTH = 50
MAX_EXPANSIONS = 200_000
MAX_CHARACTERS = 10_000_000

_COMMENT = re.compile(
    r"(\\(?:url|href)\{[^{}\n]*\}|\\verb([^a-z\s]).{0,200}?\2|\\.)|%.*(?:\n[ \t]*+(?!\n))?"
)
_COMMAND = re.compile(r"\\([a-zA-Z@]+|.)", re.DOTALL)
_BRACES = re.compile(r"\\.|[{}\]]", re.DOTALL)
_DEFINERS = {"newcommand", "renewcommand", "providecommand", "DeclareRobustCommand"}
_INCLUDERS = {"input", "include", "subfile", "import", "subimport"}
# Papers restyle these, and we need their meaning.
_RESERVED = re.compile(
    r"(?:new|short|paren|text|auto)?cite(?:p|t|s|alp|alt|author|year)?|(?:sub)*section|paragraph"
    r"|title|author|footnote|begin|end|item|bibitem|harvarditem|newblock|url|href|ref|input|.*@.*"
)


@dataclass(frozen=True)
class _Macro:
    body: str
    arity: int = 0
    default: str | None = None


class Cursor:
    """Reads the arguments of commands."""

    def __init__(self, text: str, position: int = 0) -> None:
        self.text, self.position = text, position

    def take(self, pattern: str) -> str:
        found = re.compile(pattern).match(self.text, self.position)
        self.position = found.end() if found else self.position
        return found[0] if found else ""

    def sees(self, *beginnings: str) -> bool:
        return self.text.startswith(beginnings, self.position)

    def argument(self) -> str:
        if self.take(r"\s*\{"):
            return self._until("}")
        return self.take(r"\s*(?:\\[a-zA-Z@]+|\\?.)").strip()

    def option(self) -> str | None:
        return self._until("]") if self.take(r" *\[") else None

    def _until(self, closer: str) -> str:
        start, depth = self.position, 0
        for found in _BRACES.finditer(self.text, start):
            if depth == 0 and found[0] == closer:
                self.position = found.end()
                return self.text[start : found.start()]
            depth += {"{": 1, "}": -1}.get(found[0], 0)
        raise UnreadablePaperError(f"no '{closer}' closes {self.text[start : start + 40]!r}")


class Source:
    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        self._macros: dict[str, _Macro] = {}
        self._flags = {"iftrue": True, "iffalse": False}
        self._conditions: list[bool | None] = []  # None where we cannot tell, and keep both sides
        self._expansions = self._characters = 0
        self.missing_files = 0

    def find(self, name: str, suffix: str) -> Path | None:
        """A file inside the paper's folder, with links followed."""
        name = name.strip().strip('"').replace("\\", "/")
        for path in (self._folder / f"{name}{suffix}", self._folder / name):
            if path.resolve().is_relative_to(self._folder) and path.is_file():
                return path
        self.missing_files += 1
        return None

    def read(self, path: Path, depth: int = 0) -> str:
        self._spend(path.stat().st_size, depth)
        return self.expand(without_comments(read_text(path)), depth + 1)

    def expand(self, text: str, depth: int = 0) -> str:
        cursor, parts = Cursor(text), []
        while True:
            command = _COMMAND.search(text, cursor.position)
            is_live = False not in self._conditions
            if is_live:
                parts.append(text[cursor.position : command.start() if command else None])
            if not command:
                return "".join(parts)
            cursor.position = command.end()
            if not self._condition(command[1], cursor) and is_live:
                parts.append(self._command(command[1], cursor, depth))

    def _condition(self, name: str, cursor: Cursor) -> bool:
        if name == "newif":
            self._flags[cursor.argument()[1:]] = False
        elif name in self._flags or re.fullmatch("if(x|num|dim|defined|mmode|pdf|case|odd)?", name):
            self._conditions.append(self._flags.get(name))
            self._spend(0, len(self._conditions))
        elif name == "else" and self._conditions:
            if self._conditions[-1] is not None:
                self._conditions[-1] = not self._conditions[-1]
        elif name == "fi" and self._conditions:
            self._conditions.pop()
        else:
            return False
        return True

    def _command(self, name: str, cursor: Cursor, depth: int) -> str:
        if macro := self._macros.get(name):
            return self._call(macro, cursor, depth)
        if name in _INCLUDERS:
            folder = f"{cursor.argument()}/" if name.endswith("import") else ""
            written = cursor.take(r" +[\w./-]+") or folder + cursor.argument()
            path = self.find(self.expand(written, depth + 1), ".tex")
            return f"{self.read(path, depth)} " if path else ""
        if name in _DEFINERS:
            cursor.take(r"\*")
            defined, arity, default = cursor.argument(), cursor.option() or "", cursor.option()
            count = int(arity) if re.fullmatch(r"\s*\d\s*", arity) else 0
            self._define(defined, _Macro(cursor.argument(), count, default))
        elif name in ("def", "gdef", "edef"):
            defined, parameters = cursor.argument(), cursor.take(r"[^{\n]*")
            macro = _Macro(cursor.argument(), parameters.count("#"))
            if re.fullmatch(r"(#\d|\s)*", parameters):
                self._define(defined, macro)
        elif name == "let":
            defined, _, meaning = cursor.argument(), cursor.take(r"\s*="), cursor.argument()
            if "cite" in meaning or meaning[1:] in self._macros:
                self._define(defined, self._macros.get(meaning[1:], _Macro(meaning)))
        elif name in ("newenvironment", "renewenvironment"):
            for read in (cursor.argument, cursor.option, cursor.option, *[cursor.argument] * 2):
                read()
        elif name == "endinput":
            cursor.position = len(cursor.text)
        elif (flag := re.fullmatch("(.+)(true|false)", name)) and f"if{flag[1]}" in self._flags:
            self._flags[f"if{flag[1]}"] = flag[2] == "true"
        else:
            return f"\\{name}"
        return ""

    def _define(self, command: str, macro: _Macro) -> None:
        name = command.strip()[1:]
        if not _RESERVED.fullmatch(name):
            self._macros[name] = macro

    def _call(self, macro: _Macro, cursor: Cursor, depth: int) -> str:
        arguments = []
        if macro.default is not None:
            option = cursor.option()
            arguments.append(macro.default if option is None else option)
        arguments += [cursor.argument() for _ in range(macro.arity - len(arguments))]
        self._spend(
            len(macro.body) + macro.body.count("#") * max(map(len, ["", *arguments])), depth
        )
        values = {f"#{number}": value for number, value in enumerate(arguments, 1)} | {"##": "#"}
        body = re.sub(r"#[#\d]", lambda found: values.get(found[0], ""), macro.body)
        text = self.expand(body, depth + 1)
        # A command at the end would swallow the next space, unless it awaits an argument.
        is_bare = re.search(r"\\[a-zA-Z]+$", text[-40:]) and not cursor.sees("{", "[")
        return f"{text}{{}}" if is_bare else text

    def _spend(self, characters: int, depth: int) -> None:
        self._expansions += 1
        self._characters += characters
        if depth > MAX_DEPTH:
            raise UnreadablePaperError(f"macros or files nest over {MAX_DEPTH} deep, or in a loop")
        if self._expansions > MAX_EXPANSIONS or self._characters > MAX_CHARACTERS:
            raise PaperTooLargeError("the text or its macros expand beyond the limit")


def read_text(path: Path) -> str:
    return printable(decoded(path))


def decoded(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UnreadablePaperError(
            f"{printable(path.name)} is not UTF-8 text (see line {line}); save it as UTF-8"
        ) from error


def without_comments(text: str) -> str:
    return _COMMENT.sub(lambda found: found[1] or "", text)
