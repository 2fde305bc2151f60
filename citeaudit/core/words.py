"""The words of a text that carry its content."""

import re

WORD = re.compile(r"[^\W\d_]{2,}")

# Kept here so that planning and simulated models need not load scikit-learn for its list.
FUNCTION_WORDS = frozenset(
    """about after all also among an and any are as at be been before being between both but by can
    could did do does during each for from had has have he her here his how however if in into is it
    its may more most no not of on one or other our over she should so some such than that the their
    them then there these they this those through to two under upon us was we were what when where
    whether which while who whose will with within without would""".split()  # noqa: SIM905
)


def content_words(text: str) -> list[str]:
    return [word for word in WORD.findall(text.lower()) if word not in FUNCTION_WORDS]
