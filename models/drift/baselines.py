"""Which earlier answers a model is compared with, and what forbids a comparison."""

from collections.abc import Sequence

from citeaudit.warehouse.history import Side

# Lookups do not fail at random, but so few can move a match rate by about a point at most.
MAX_FAILED_LOOKUP_SHARE = 0.01


def baseline_of(side: Side, earlier: Sequence[Side]) -> Side | None:
    """The model's last audit or, failing that, the last of its family's newest release.

    An audit of the same design goes before a later one of another, and one that the model
    finished before one that it did not.
    """
    related = [
        other
        for other in earlier
        if other.kind == side.kind
        and other.has_answers
        and (other.model_name == side.model_name or (side.family and other.family == side.family))
    ]
    return max(
        related,
        key=lambda other: (
            other.design == side.design,
            other.model_name == side.model_name,
            other.is_finished,
            other.created_at,
            other.first_audited_at,
            other.model_name,
        ),
        default=None,
    )


def obstacle(baseline: Side, side: Side, figure: str) -> str | None:
    """Why a change in this figure would not be the model's alone."""
    if figure == "contrasting_share" and baseline.judge != side.judge:
        return "the primary judge, its settings or its served version differ between the audits"
    if figure == "match_rate" and baseline.metadata != side.metadata:
        return "references were looked up in different metadata snapshots"
    failed = max(baseline.failed_lookup_share, side.failed_lookup_share)
    if figure == "match_rate" and failed > MAX_FAILED_LOOKUP_SHARE:
        return f"over {MAX_FAILED_LOOKUP_SHARE:.0%} of one side's lookups failed or are unfinished"
    return None
