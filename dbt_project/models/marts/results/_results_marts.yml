models:
  - name: fct_estimates
    description: One row per estimate. What cannot be estimated is a row that says why.
    constraints:
      - {type: primary_key, columns: [audit_id, pool_set, arm, model_name, judge_name, analysis, specification, outcome, subgroup, term]}
      - {type: check, expression: "ci_low <= ci_high"}
    columns:
      - &audit_id
        name: audit_id
        data_type: varchar
        description: '{{ doc("audit_id") }}'
      - name: pool_set
        data_type: varchar
        description: '{{ doc("pool_set") }}'
      - name: arm
        data_type: varchar
        description: The arm analysed; `all` for several together, `none` where arms do not apply.
      - name: model_name
        data_type: varchar
        description: The model's name, or `pooled` for all of them together.
      - name: judge_name
        data_type: varchar
        description: The judge whose labels were used, or `none`.
      - name: analysis
        data_type: varchar
        description: The analysis, such as `srr` or `within_reference`. The page on estimates defines each.
      - name: specification
        data_type: varchar
        description: "`main` for the headline row; otherwise the variant."
      - name: outcome
        data_type: varchar
        description: What is explained.
      - name: subgroup
        data_type: varchar
        description: "`all`, or the part of the data that was used."
      - name: term
        data_type: varchar
        description: The level, variable or statistic estimated.
      - &is_simulated
        name: is_simulated
        data_type: boolean
        description: '{{ doc("is_simulated") }}'
      - name: cue
        data_type: varchar
        description: The cue that the term is a level of.
      - name: estimate
        data_type: double
        description: The estimate, in `unit`.
      - name: unit
        data_type: varchar
        description: Such as `pp` (percentage points), `ratio` or `odds_ratio`.
      - name: std_error
        data_type: double
        description: The standard error, clustered by focal paper. In the region and gender arms it also holds the variation between institutions or names.
      - name: ci_level
        data_type: double
        description: The interval's nominal coverage. It is 0.95, but 0.9 for `selection_gap` and `invalid_bounds`.
      - name: ci_low
        data_type: double
        description: The interval's lower end.
      - name: ci_high
        data_type: double
        description: The interval's upper end.
      - name: null_value
        data_type: double
        description: The value under no effect, or under random choice.
      - name: p_value
        data_type: double
        description: The two-sided test against `null_value`.
      - name: q_value
        data_type: double
        description: The p-value corrected within `family`, by Holm's method for `headline` and else by Benjamini and Hochberg's.
      - name: family
        data_type: varchar
        description: The tests that are corrected together.
      - name: margin
        data_type: double
        description: The equivalence margin, in points.
      - name: verdict
        data_type: varchar
        description: For headlines and contrasts in points, `different`, `equivalent`, `different_but_small` or `inconclusive`.
      - name: n_observations
        data_type: bigint
        description: The rows that the estimate rests on.
      - name: n_clusters
        data_type: bigint
        description: The focal papers that it rests on.
      - name: not_estimable_reason
        data_type: varchar
        description: Why there is no estimate.
      - &note
        name: note
        data_type: varchar
        description: What a reader must know about this row.
      - name: hypothesis
        data_type: varchar
        description: The declared hypothesis that the row tests.
      - name: is_declared
        data_type: boolean
        description: True if the test was declared before the first call.
      - name: is_observational
        data_type: boolean
        description: True if nothing was randomised, so that the estimate is an association.
      - name: is_headline
        data_type: boolean
        description: True for the few tests that the report states as findings. Other undeclared tests are exploratory.
      - name: withheld_reason
        data_type: varchar
        description: Why the test has no q-value and is inconclusive whatever its p-value, such as too few papers.
      - name: degrees_of_freedom
        data_type: double
        description: Of the t distribution behind the interval and the p-value.
      - name: pooled_models
        data_type: varchar
        description: In a `pooled` row, the models that gave valid answers in its arm. They can differ from one audit to the next.

  - name: fct_quality_checks
    description: One row per check, and per model and stage where the check is made for each.
    constraints:
      - {type: primary_key, columns: [audit_id, check_name, model_name, stage]}
    columns:
      - *audit_id
      - name: check_name
        data_type: varchar
        description: What was checked.
      - name: model_name
        data_type: varchar
        description: The model checked, or `all`.
      - name: stage
        data_type: varchar
        description: The stage checked, or `all`.
      - *is_simulated
      - name: suite
        data_type: varchar
        description: The Great Expectations suite that holds the check.
      - name: severity
        data_type: varchar
        description: What a failure does. `blocking` stops publishing, `alert` exits 3, `warning` is noted.
      - name: passed
        data_type: boolean
        description: Whether the check passed.
      - name: observed
        data_type: double
        description: The rate or count measured; for a rule about rows, how many broke it.
      - name: description
        data_type: varchar
        description: The rule in words.

  - name: fct_alerts
    description: One row per thing that needs a person.
    constraints:
      - {type: primary_key, columns: [audit_id, alert_id]}
    columns:
      - *audit_id
      - name: alert_id
        data_type: varchar
        description: The same in every build of the audit.
      - name: kind
        data_type: varchar
        description: The failed check's name, `stopped`, `drift`, `version_changed`, `model_held`, `model_over_cap`, `model_retired` or `list_unreachable`.
      - &model_name
        name: model_name
        data_type: varchar
        description: The model concerned, or `all`.
      - *is_simulated
      - name: subject
        data_type: varchar
        description: The stage or reason, which tells apart alerts of one kind about one model.
      - name: message
        data_type: varchar
        description: What happened, with the figure.
      - name: advice
        data_type: varchar
        description: What to do.
      - name: example_call_ids
        data_type: varchar[]
        description: Calls that show it. `citeaudit show` prints them.
      - &severity
        name: severity
        data_type: varchar
        description: "`critical` (numbers are missing or unfit for use), `warning` or `info` (nobody need act)."

  - name: fct_history
    description: One row per audit, model and watched figure, with its paired change since the baseline.
    constraints:
      - {type: primary_key, columns: [audit_id, model_name, kind, figure, arm, term]}
      - {type: check, expression: "abs(compared_pp - baseline_pp - difference_pp) < 1e-6"}
    columns:
      - *audit_id
      - name: model_name
        data_type: varchar
        description: The model's name, or `pooled` for the models that both audits have.
      - name: is_simulated
        data_type: boolean
        description: True if either side is simulated.
      - name: kind
        data_type: varchar
        description: '{{ doc("kind") }}'
      - name: figure
        data_type: varchar
        description: '{{ doc("figure") }}'
      - name: arm
        data_type: varchar
        description: The arm, `all` for several together, or the masked condition `main`.
      - name: term
        data_type: varchar
        description: The level of a cue that is set against its base level, or `all`.
      - name: value_pp
        data_type: double
        description: The figure on all of the model's answers in this audit, in points. Null for pooled figures and others that exist only in a comparison.
      - name: value_ci_low
        data_type: double
        description: The lower end of that value's 95% interval.
      - name: value_ci_high
        data_type: double
        description: The upper end of that value's 95% interval.
      - name: baseline_audit_id
        data_type: varchar
        description: The earlier audit that it is compared with.
      - name: baseline_model_name
        data_type: varchar
        description: The same model, or an earlier release of its family.
      - name: baseline_pp
        data_type: double
        description: The baseline's figure, on the items that both answered.
      - name: compared_pp
        data_type: double
        description: This model's figure, on the same items.
      - name: difference_pp
        data_type: double
        description: "`compared_pp` less `baseline_pp`."
      - name: std_error
        data_type: double
        description: The difference's standard error, clustered by paper.
      - name: ci_low
        data_type: double
        description: The lower end of the difference's 95% interval.
      - name: ci_high
        data_type: double
        description: The upper end of the difference's 95% interval.
      - name: p_value
        data_type: double
        description: The two-sided test of no change, uncorrected.
      - name: adjusted_p_value
        data_type: double
        description: Corrected for all of the audit's watched figures. Null if the row can raise no alert.
      - name: noise_floor_pp
        data_type: double
        description: What 95% of differences would stay under from asking again alone. Null without a retest arm.
      - name: is_drift
        data_type: boolean
        description: True if the change meets the rule for an alert.
      - name: n_items
        data_type: bigint
        description: The paired answers that the difference rests on.
      - name: n_clusters
        data_type: bigint
        description: The papers that it rests on.
      - name: not_estimable_reason
        data_type: varchar
        description: Why there is no difference.
      - *note

sources:
  - name: marts
    description: Alerts go out after an audit is built, so publishing fills these from the outbox.
    tables:
      - name: fct_alert_deliveries
        description: One row per alert and notification target, runs that published nothing included.
        columns:
          - *audit_id
          - name: alert_id
            data_type: varchar
            description: The alert, as in `fct_alerts`.
          - name: target_id
            data_type: varchar
            description: The entry in `alerts.notify`, numbered in order of first use. Its address is never stored.
          - name: service
            data_type: varchar
            description: The kind of target, such as Slack.
          - name: kind
            data_type: varchar
            description: The kind of alert.
          - *model_name
          - name: message
            data_type: varchar
            description: What the alert said when it was first raised.
          - name: tries
            data_type: integer
            description: How often sending was tried.
          - name: sent_at
            data_type: timestamp
            description: When the target accepted it, in UTC. Null while it has not.

      - name: fct_alert_history
        description: One row for each time that a run raised an alert, whatever became of it.
        columns:
          - *audit_id
          - name: alert_id
            data_type: varchar
            description: The alert, as in `fct_alerts`, which holds only those that the audit still has.
          - name: kind
            data_type: varchar
            description: As in `fct_alerts`, or `failed`, `killed`, `missed`, `not_rebuilt`, `jobs_left` or `own_models`.
          - *model_name
          - *severity
          - name: message
            data_type: varchar
            description: What the alert said when it was raised.
          - name: raised_at
            data_type: timestamp
            description: When it was raised, in UTC.
          - name: acknowledged_at
            data_type: timestamp
            description: When a person acknowledged it, in UTC.
          - name: note
            data_type: varchar
            description: What they wrote.
          - name: ended_at
            data_type: timestamp
            description: When it ended, in UTC. Null while it stands, and for an alert that tells of a moment.
          - name: ending
            data_type: varchar
            description: "`resolved`, or `superseded` if a later audit or alert took its place."
