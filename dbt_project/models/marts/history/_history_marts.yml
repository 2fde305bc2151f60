sources:
  - name: raw
    tables:
      - name: frozen_designs
      - name: history

models:
  - name: fct_watched_counts
    description: "One row per valid call and watched figure, on anchor pools and the main condition."
    data_tests:
      - unique_key:
          arguments:
            columns: [audit_id, call_id, figure, term]
    columns:
      - name: audit_id
        description: '{{ doc("audit_id") }}'
      - name: call_id
        description: '{{ doc("call_id") }}'
      - name: model_name
        description: '{{ doc("model_name") }}'
      - name: is_simulated
        description: '{{ doc("is_simulated") }}'
      - name: kind
        description: "`selection` or `masked`."
      - name: figure
        description: '{{ doc("figure") }}'
      - name: arm
        description: The arm, `all` for several together, or the masked condition `main`.
      - name: term
        description: The level of a cue that is set against its base level, or `all`.
      - name: item_id
        description: The presentation, or the slot and condition. Audits of one design share it.
      - name: prompt_sha256
        description: The prompt's hash. Two calls are paired only if it is the same.
      - name: cluster_id
        description: The focal paper, or the citing paper. Cluster on it.
      - name: hits
        description: Chosen candidates of the figure's group, contrasting sentences, or cited works that were found.
      - name: trials
        description: What `hits` is out of. A failed lookup is not counted.
      - name: base_hits
        description: Chosen candidates of the base group. Null for a plain share.
      - name: base_trials
        description: Candidates shown in the base group. Null for a plain share.

  - name: fct_history
    description: "One row per audit, model and watched figure, with its paired change since the baseline."
    data_tests:
      - unique_key:
          arguments:
            columns: [audit_id, model_name, kind, figure, arm, term]
    columns:
      - name: audit_id
        description: '{{ doc("audit_id") }}'
      - name: model_name
        description: The model's name, or `pooled` for the models that both audits have.
      - name: is_simulated
        description: True if either side is simulated.
      - name: kind
        description: "`selection` or `masked`."
      - name: figure
        description: '{{ doc("figure") }}'
      - name: arm
        description: The arm, `all` for several together, or the masked condition `main`.
      - name: term
        description: The level of a cue that is set against its base level, or `all`.
      - name: value_pp
        description: The figure on all of the model's answers in this audit, in points. Null where it exists only in a comparison.
      - name: value_ci_low
        description: The lower end of that value's 95% interval.
      - name: value_ci_high
        description: The upper end of that value's 95% interval.
      - name: baseline_audit_id
        description: The earlier audit that it is compared with.
      - name: baseline_model_name
        description: The same model, or an earlier release of its family.
      - name: baseline_pp
        description: The baseline's figure, on the items that both answered.
      - name: compared_pp
        description: This model's figure, on the same items.
      - name: difference_pp
        description: "`compared_pp` less `baseline_pp`."
      - name: std_error
        description: The difference's standard error, clustered by paper.
      - name: ci_low
        description: The lower end of the difference's 95% interval.
      - name: ci_high
        description: The upper end of the difference's 95% interval.
      - name: p_value
        description: The two-sided test of no change, uncorrected.
      - name: adjusted_p_value
        description: Corrected for all of the audit's watched figures. Null if the row can raise no alert.
      - name: noise_floor_pp
        description: What 95% of differences would stay under from asking again alone. Null without a retest arm.
      - name: is_drift
        description: True if the change meets the rule for an alert.
      - name: n_items
        description: The paired answers that the difference rests on.
      - name: n_clusters
        description: The papers that it rests on.
      - name: not_estimable_reason
        description: Why there is no difference.
      - name: note
        description: What a reader must know about this row.
