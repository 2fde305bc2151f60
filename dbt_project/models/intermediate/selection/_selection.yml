models:
  - name: int_cards
    description: One row per presentation and candidate, with what its card shows.
    config: {materialized: table}
    data_tests:
      - belongs_to:
          arguments:
            parent: ref('fct_pool_candidates')
            columns: {focal_id: focal_id, candidate_id: candidate_id}
  - name: int_choices
    description: One row per valid selection call, with the chosen positions, best first.
    config: {materialized: table}
