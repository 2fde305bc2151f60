"""Which earlier answers a model is compared with."""

from collections.abc import Sequence

from citeaudit.warehouse.history import Side


def baseline_of(side: Side, earlier: Sequence[Side]) -> Side | None:
    """The model's last audit under any name, or else the last of its family's newest release.

    An audit of the same design goes before a later one of another, and one that the model
    finished before one that it did not.
    """
    related = [
        other
        for other in earlier
        if other.kind == side.kind
        and other.has_answers
        and (other.is_same_model(side) or (side.family and other.family == side.family))
    ]
    return max(
        related,
        key=lambda other: (
            other.design == side.design,
            other.is_same_model(side),
            other.is_finished,
            other.created_at,
            other.model_name == side.model_name,
            other.first_audited_at,
            other.model_name,
        ),
        default=None,
    )
