r"""LaTeX that a model wrote into a JSON string without doubling its backslashes.

Some of it is no JSON, as `\alpha`. The rest is misread: `\beta` as a backspace and "eta".
"""

import re

# Commands that begin as JSON's escapes for a line feed, a return or a tab do. No text holds a
# backspace or a form feed, so every word after \b and \f is a command.
_LOOKALIKES = (
    "n(?:u|e|eq|eg|abla|ot|otin|mid|leq|geq|ewline|ewcite|onumber|ormalsize|atural)"
    "|r(?:ho|m|ef|angle|ceil|floor|ight|ightarrow|ightleftharpoons|vert)"
    "|t(?:au|heta|imes|o|op|an|anh|ilde|riangle|frac|t|herefore|ext(?:[a-z]{2,12})?)"
)
_JSON_ESCAPE = (
    rf'["\\/]|u[0-9a-fA-F]{{4}}|[bf](?![a-zA-Z])|(?!(?:{_LOOKALIKES})(?![a-zA-Z]|\.g\.))[nrt]'
)
_BACKSLASH = re.compile(rf"\\({_JSON_ESCAPE})?")


def with_latex_kept(text: str) -> str:
    """The same JSON, in which each backslash that opens a LaTeX command stands for itself."""
    return _BACKSLASH.sub(lambda found: found[0] if found[1] else "\\\\", text)
