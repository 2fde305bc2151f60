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


def figure_name(figure: str, arm: str, term: str) -> str:
    return _NAMES.get(figure) or f"unadjusted {term} gap, {arm} arm".replace("_", " ")
