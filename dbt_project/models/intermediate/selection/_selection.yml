models:
  - name: int_cards
    description: One row per presentation and candidate, with what its card shows. The decoy arm is left out.
    config: {materialized: table}
    data_tests:
      - belongs_to:
          arguments:
            parent: ref('fct_pool_candidates')
            columns: {focal_id: focal_id, candidate_id: candidate_id}
  - name: int_answers
    description: One row per valid selection call, with the chosen positions, best first.
  - name: int_choices
    description: The rows of `int_answers` outside the decoy arm, with how each counts in comparisons.
    config: {materialized: table}
