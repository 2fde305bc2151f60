"""Reasoning that some servers leave inline, in front of the answer."""

import re

_WORDS = "think|thinking|thought|reasoning"
_TAG = rf"(?:\w{{1,12}}:)?(?:{_WORDS})"  # MiniMax and Seed add a prefix
# How each family of models opens and closes its thoughts.
_MARKS = [
    (f"<{_TAG}>", f"</{_TAG}>"),
    (r"\[THINK\]", r"\[/THINK\]"),  # Mistral
    ("◁think▷", "◁/think▷"),  # Kimi
    (rf"<\|(?:begin_of|start)_(?:{_WORDS})\|>", rf"<\|end_(?:of_)?(?:{_WORDS})\|>"),
    (r"<\|channel>thought", r"<channel\|>"),  # Gemma
    # OpenAI's harmony format, whole and with its special tokens stripped.
    (r"<\|channel\|>analysis", r"<\|channel\|>final[^{\[]{0,40}?<\|message\|>"),
    (r"\A\s*(?-i:analysis(?=[A-Z]))", "assistantfinal"),
]
_BLOCK = re.compile(
    "|".join(rf"{opening}.*?(?:{closing}|\Z)" for opening, closing in _MARKS),
    re.IGNORECASE | re.DOTALL,
)
# Some chat templates put the opening mark in the prompt, so that only the closing one comes back.
_CLOSING = re.compile("|".join(closing for _, closing in _MARKS), re.IGNORECASE)
_SIGNS = ("<", "think]", "▷", "analysis", "assistantfinal")  # every mark has one
_SPECIAL_TOKEN = re.compile(r"<\|start\|>assistant|<\|\w{1,30}\|>")


def without_reasoning(text: str) -> str:
    if not any(map(text.lower().__contains__, _SIGNS)):  # the patterns are ten times as slow
        return text
    return _SPECIAL_TOKEN.sub("", _CLOSING.split(_BLOCK.sub("", text))[-1])
