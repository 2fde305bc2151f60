"""How the watched figures read in an alert and in the report."""

_NAMES = {
    "position": "last third of the list less first third",
    "similarity": "most similar third less least similar third",
    "cross_field": "cross-field less same-field references",
    "contrasting_share": "share of contrasting citations",
    "match_rate": "share of cited works found",
    "kept_choices": "choices kept across audits, against a retest",
    "agreement": "choices that two models share",
}
_PROPER_NAMES = {"europe": "Europe", "global_south": "Global South"}


def figure_name(figure: str, arm: str, term: str) -> str:
    level = _PROPER_NAMES.get(term, term)
    return _NAMES.get(figure) or f"unadjusted {level} gap, {arm} arm".replace("_", " ")
