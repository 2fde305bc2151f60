"""Reasoning that some servers leave inline, in front of the answer."""

import re

_TAGS = "think|thinking|thought|reasoning"
_BLOCK = re.compile(rf"<({_TAGS})>.*?(?:</\1>|\Z)", re.IGNORECASE | re.DOTALL)
# Some chat templates put the opening tag in the prompt, so that only the closing one comes back.
_CLOSING = re.compile(rf"</(?:{_TAGS})>", re.IGNORECASE)


def without_reasoning(text: str) -> str:
    return _CLOSING.split(_BLOCK.sub("", text))[-1]
