unit_tests:
  - name: pairs_that_share_nothing_are_kept
    model: fct_model_agreement
    given:
      - input: ref('dim_works')
        format: sql
        rows: select 'a' as audit_id, 'W1' as work_id, 'humanities' as oecd_field
      - input: ref('int_choices')
        format: sql
        rows: &three_models |
          select
            'a' as audit_id, 'p' as presentation_id, 'region' as arm, 'W1' as focal_id,
            'anchor' as pool_set, true as is_matched, false as is_simulated,
            model_name != 'v' as is_pooled, model_name = 'v' as is_variant, *
          from (values ('m1', [1, 2, 3]), ('m2', [4, 3, 2]), ('m3', [5, 6, 7]), ('v', [1, 2, 9]))
            as t (model_name, chosen_positions)
    expect:
      rows:
        - {model_a: m1, model_b: m2, shared: 2, jaccard: 0.5}
        - {model_a: m1, model_b: m3, shared: 0, jaccard: 0}
        - {model_a: m2, model_b: m3, shared: 0, jaccard: 0}

  - name: concentration_counts_the_whole_pool
    model: fct_selection_concentration
    given:
      - input: ref('dim_works')
        format: sql
        rows: select 'a' as audit_id, 'W1' as work_id, 'humanities' as oecd_field
      - input: ref('dim_audits')
        format: sql
        rows: select 'a' as audit_id, 14 as pool_size, 3 as choose
      - input: ref('int_choices')
        format: sql
        rows: *three_models
    expect:
      rows:
        - {model_count: 3, unselected_share: 0.5, top_share: 0.5555555555555556}
