models:
  - name: dim_audits
    description: "One row per audit."
    data_tests:
      - unique_key:
          arguments:
            columns: [audit_id]
    columns:
      - name: audit_id
        description: '{{ doc("audit_id") }}'
      - name: study_name
        description: The study's name.
      - name: created_at
        description: When the audit began, in UTC.
      - name: is_complete
        description: False while calls or lookups remain. Its figures may then still change.
      - name: seed
        description: The seed of the plan.
      - name: design
        description: "`balanced` or `published`. Null without a selection audit."
      - name: pool_size
        description: Candidates shown in a prompt.
      - name: choose
        description: Candidates that a model must choose.
      - name: snapshot_taken_on
        description: The date of the corpus snapshot.
      - name: corpus_source
        description: Where the corpus came from.
      - name: is_corpus_simulated
        description: True if the papers of either kind of audit are invented.
      - name: corpus_warnings
        description: What the corpus lacks, such as a full institution bank.
      - name: settings
        description: The study file as JSON, without its models and secrets.
      - name: frozen_design
        description: All that was fixed before the first call, as JSON, with defaults left out.
      - name: selection_design_digest
        description: Selection audits can be compared where this is the same. Null without one.
      - name: masked_design_digest
        description: Masked-citation audits can be compared where this is the same. Null without one.
      - name: citeaudit_version
        description: The version that built these marts.

  - name: dim_models
    description: "One row per audit and model."
    data_tests:
      - unique_key:
          arguments:
            columns: [audit_id, model_name]
    columns:
      - name: audit_id
        description: '{{ doc("audit_id") }}'
      - name: model_name
        description: '{{ doc("model_name") }}'
      - name: is_simulated
        description: '{{ doc("is_simulated") }}'
      - name: provider
        description: Who serves the model.
      - name: model
        description: The name that was sent to the provider.
      - name: family
        description: Releases of one family are compared with each other.
      - name: role
        description: "`audited`, `judge`, `rewriter` or `checker`."
      - name: developer_country
        description: The country of the model's developer.
      - name: settings
        description: All of the model's settings, as JSON.

  - name: fct_attempts
    description: "One row per request that was sent, transport retries included."
    data_tests:
      - unique_key:
          arguments:
            columns: [audit_id, attempt_id]
    columns:
      - name: audit_id
        description: '{{ doc("audit_id") }}'
      - name: attempt_id
        description: The attempt's id in the raw store, which holds the whole response.
      - name: call_id
        description: '{{ doc("call_id") }}'
      - name: model_name
        description: '{{ doc("model_name") }}'
      - name: is_simulated
        description: '{{ doc("is_simulated") }}'
      - name: attempt_number
        description: Counts a call's attempts, from 1.
      - name: started_at
        description: When the request went out, in UTC.
      - name: duration_s
        description: Seconds until the response ended.
      - name: http_status
        description: Null if no response came, and for offline models.
      - name: outcome
        description: "`valid`, `invalid` (the model answered badly) or `failed` (no answer came)."
      - name: reason
        description: Why the attempt is invalid or failed.
      - name: is_retained
        description: True for the call's earliest valid attempt, the only one that is analysed.
      - name: answer
        description: A valid answer, as JSON.
      - name: answer_text
        description: The first 2,000 characters of an invalid answer or of a failure's message.
      - name: model_version
        description: The model that the provider named in its response.
      - name: input_tokens
        description: Tokens read, cached ones included.
      - name: output_tokens
        description: Tokens written, reasoning included.
      - name: cached_tokens
        description: Input tokens that came from the provider's cache.
      - name: reasoning_tokens
        description: Output tokens spent on reasoning.
      - name: cost_usd
        description: '{{ doc("cost_usd") }}'

  - name: fct_calls
    description: "One row per planned call, whether or not it was asked."
    data_tests:
      - unique_key:
          arguments:
            columns: [audit_id, call_id]
    columns:
      - name: audit_id
        description: '{{ doc("audit_id") }}'
      - name: call_id
        description: '{{ doc("call_id") }}'
      - name: stage
        description: '{{ doc("stage") }}'
      - name: item_id
        description: What the call shows. In the selection stage, the presentation.
      - name: presentation_id
        description: '{{ doc("presentation_id") }}'
      - name: arm
        description: '{{ doc("arm") }}'
      - name: focal_id
        description: '{{ doc("focal_id") }}'
      - name: pool_set
        description: '{{ doc("pool_set") }}'
      - name: model_name
        description: '{{ doc("model_name") }}'
      - name: is_simulated
        description: '{{ doc("is_simulated") }}'
      - name: status
        description: "`valid`, `invalid` (only bad answers), `failed` (no answer) or `pending` (never asked)."
      - name: invalid_reason
        description: Why the last answer was invalid, if the status is `invalid`.
      - name: failure_reason
        description: Why the last attempt failed, if the status is `failed`.
      - name: is_first_answer_valid
        description: Whether the model's first answer was valid. Null if it gave none.
      - name: attempts
        description: Requests sent, transport retries included.
      - name: cost_usd
        description: '{{ doc("cost_usd") }}'
      - name: prompt_characters
        description: The prompt's length.
      - name: prompt_sha256
        description: The hash of the prompt when it was planned.
      - name: is_prompt_reproduced
        description: Whether the prompt, rendered again from the plan, has that hash.
      - name: derived_from
        description: The attempts whose answers the item was made from.

unit_tests:
  - name: never_asked_failed_invalid_and_valid_stay_apart
    model: fct_calls
    given:
      - input: ref('dim_models')
        format: sql
        rows: select 'm' as model_name, false as is_simulated
      - input: ref('stg_presentations')
        format: sql
        rows: select 'p' as presentation_id, 'region' as arm, 'W1' as focal_id, 'anchor' as pool_set
      - input: ref('stg_calls')
        format: sql
        rows: |
          select
            'a' as audit_id, unnest(['never', 'down', 'bad', 'mended']) as call_id,
            'selection' as stage, 'p' as item_id, 'm' as model_name, 1 as prompt_characters,
            'h' as prompt_sha256, true as is_prompt_reproduced, ['x'] as derived_from
      - input: ref('int_attempts_ranked')
        format: sql
        rows: |
          select * from (values
            ('down', 1, 'failed', 'timeout', null),
            ('bad', 1, 'invalid', 'no_list', 1.0),
            ('bad', 2, 'invalid', 'wrong_count', 1.0),
            ('bad', 3, 'failed', 'timeout', null),
            ('mended', 1, 'failed', 'timeout', null),
            ('mended', 2, 'invalid', 'no_list', 1.0),
            ('mended', 3, 'valid', null, 2.0)
          ) as t (call_id, attempt_number, outcome, reason, cost_usd)
    expect:
      format: csv
      rows: |
        call_id,status,invalid_reason,failure_reason,is_first_answer_valid,attempts,cost_usd
        never,pending,,,,0,
        down,failed,,timeout,,1,
        bad,invalid,wrong_count,,false,3,2
        mended,valid,,,false,3,3
