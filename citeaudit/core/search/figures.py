"""The names of the search audit's figures, which a study can declare before any is estimated."""

ARM = "main"
COMPARED = ("verified_share", "recall", "precision")
TRAITS = ("citations", "global_south", "age", "team_size", "open_access", "non_english")

# Precision moves with recall, and a work's other traits mostly with its citations.
HEADLINE_QUALITY = ("verified_share", "recall")
HEADLINE_TRAITS = ("citations", "global_south")
