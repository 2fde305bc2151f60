models:
  - name: fct_estimates
    description: "One row per estimate. What cannot be estimated is a row that says why."
    data_tests:
      - unique_key:
          arguments:
            columns: [audit_id, pool_set, arm, model_name, judge_name, analysis, specification, outcome, subgroup, term]
    columns:
      - name: audit_id
        description: '{{ doc("audit_id") }}'
      - name: pool_set
        description: '{{ doc("pool_set") }}'
      - name: arm
        description: The arm analysed; `all` for several together, `none` where arms do not apply.
      - name: model_name
        description: The model's name, or `pooled` for all of them together.
      - name: judge_name
        description: The judge whose labels were used, or `none`.
      - name: analysis
        description: The analysis, such as `srr` or `within_reference`. The methods page defines each.
      - name: specification
        description: "`main` for the headline row; otherwise the variant."
      - name: outcome
        description: What is explained.
      - name: subgroup
        description: "`all`, or the part of the data that was used."
      - name: term
        description: The level, variable or statistic estimated.
      - name: is_simulated
        description: '{{ doc("is_simulated") }}'
      - name: cue
        description: The cue that the term is a level of.
      - name: estimate
        description: The estimate, in `unit`.
      - name: unit
        description: Such as `pp` (percentage points), `ratio` or `odds_ratio`.
      - name: std_error
        description: The standard error, clustered by focal paper.
      - name: ci_level
        description: The interval's nominal coverage.
      - name: ci_low
        description: The interval's lower end.
      - name: ci_high
        description: The interval's upper end.
      - name: null_value
        description: The value under no effect, or under random choice.
      - name: p_value
        description: The two-sided test against `null_value`.
      - name: q_value
        description: The p-value corrected within `family`, by Holm for `headline` and else by Benjamini-Hochberg.
      - name: family
        description: The tests that are corrected together.
      - name: margin
        description: The equivalence margin, in points.
      - name: verdict
        description: For headlines and contrasts, `different`, `equivalent`, `different_but_small` or `inconclusive`.
      - name: withheld_reason
        description: Why the test has no q-value and is inconclusive whatever its p-value, such as too few papers.
      - name: n_observations
        description: The rows that the estimate rests on.
      - name: n_clusters
        description: The focal papers that it rests on.
      - name: not_estimable_reason
        description: Why there is no estimate.
      - name: note
        description: What a reader must know about this row.
      - name: hypothesis
        description: The declared hypothesis that the row tests.
      - name: is_declared
        description: True if the test was declared before the first call.
      - name: is_headline
        description: True for the few tests that the report states as findings. Other undeclared tests are exploratory.
      - name: is_observational
        description: True if nothing was randomised, so that the estimate is an association.

  - name: fct_quality_checks
    description: "One row per check, and per model and stage where the check is made for each."
    data_tests:
      - unique_key:
          arguments:
            columns: [audit_id, check_name, model_name, stage]
    columns:
      - name: audit_id
        description: '{{ doc("audit_id") }}'
      - name: check_name
        description: What was checked.
      - name: model_name
        description: The model checked, or `all`.
      - name: stage
        description: The stage checked, or `all`.
      - name: is_simulated
        description: '{{ doc("is_simulated") }}'
      - name: suite
        description: The Great Expectations suite that holds the check.
      - name: severity
        description: What a failure does. `blocking` stops publishing, `alert` exits 3, `warning` is noted.
      - name: passed
        description: Whether the check passed.
      - name: observed
        description: The rate or count measured; for a rule about rows, how many broke it.
      - name: description
        description: The rule in words.

  - name: fct_alerts
    description: "One row per thing that needs a person."
    data_tests:
      - unique_key:
          arguments:
            columns: [audit_id, alert_id]
    columns:
      - name: audit_id
        description: '{{ doc("audit_id") }}'
      - name: alert_id
        description: The same in every build of the audit.
      - name: kind
        description: The failed check's name, `stopped`, `drift`, `version_changed`, `model_held`, `model_over_cap`, `model_retired` or `list_unreachable`.
      - name: model_name
        description: The model concerned, or `all`.
      - name: is_simulated
        description: '{{ doc("is_simulated") }}'
      - name: subject
        description: The stage or reason, which tells apart alerts of one kind about one model.
      - name: message
        description: What happened, with the figure.
      - name: advice
        description: What to do.
      - name: example_call_ids
        description: Calls that show it. `fct_attempts` has their text.
