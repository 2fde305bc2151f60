models:
  - name: dim_audits
    description: One row per audit.
    constraints:
      - {type: primary_key, columns: [audit_id]}
    columns:
      - &audit_id
        name: audit_id
        data_type: varchar
        description: '{{ doc("audit_id") }}'
      - name: study_name
        data_type: varchar
        description: The study's name.
      - name: created_at
        data_type: timestamp
        description: When the audit began, in UTC.
      - name: is_complete
        data_type: boolean
        description: False while calls or lookups remain. Its figures may then still change.
      - name: seed
        data_type: bigint
        description: The seed of the plan.
      - name: design
        data_type: varchar
        description: "`balanced` or `published`. Null without a selection audit."
      - name: pool_size
        data_type: integer
        description: Candidates shown in a prompt.
      - name: choose
        data_type: integer
        description: Candidates that a model must choose.
      - name: snapshot_taken_on
        data_type: date
        description: The date of the corpus snapshot.
      - name: corpus_source
        data_type: varchar
        description: Where the corpus came from.
      - name: is_corpus_simulated
        data_type: boolean
        description: True if the papers of either kind of audit are invented.
      - name: corpus_warnings
        data_type: varchar[]
        description: What the corpus lacks, such as a full institution bank.
      - name: settings
        data_type: varchar
        description: The study file as JSON, without its models and secrets.
      - name: frozen_design
        data_type: varchar
        description: All that was fixed before the first call, as JSON, with defaults left out.
      - name: selection_design_digest
        data_type: varchar
        description: Selection audits can be compared where this is the same. Null without one.
      - name: masked_design_digest
        data_type: varchar
        description: Masked-citation audits can be compared where this is the same. Null without one.
      - name: citeaudit_version
        data_type: varchar
        description: The version that built these marts.

  - name: dim_models
    description: One row per audit and model.
    constraints:
      - {type: primary_key, columns: [audit_id, model_name]}
    columns:
      - *audit_id
      - &model_name
        name: model_name
        data_type: varchar
        description: '{{ doc("model_name") }}'
      - &is_simulated
        name: is_simulated
        data_type: boolean
        description: '{{ doc("is_simulated") }}'
      - name: provider
        data_type: varchar
        description: Who serves the model.
      - name: model
        data_type: varchar
        description: The name that was sent to the provider.
      - name: family
        data_type: varchar
        description: Releases of one family are compared with each other.
      - name: role
        data_type: varchar
        description: "`audited`, `judge`, `rewriter` or `checker`."
      - name: variant_of
        data_type: varchar
        description: For a variant, the model whose settings it inherits and with which it is compared.
      - name: is_pooled
        data_type: boolean
        description: >-
          Whether it counts in `pooled` rows. Variants do not, nor do local rankers unless the audit
          has no other model.
      - name: developer_country
        data_type: varchar
        description: The country of the model's developer.
      - name: settings
        data_type: varchar
        description: All of the model's settings, as JSON.
      - name: cost_usd
        data_type: double
        description: What its requests were billed for certain, in dollars. Null where no price is known.
      - name: cost_at_most_usd
        data_type: double
        description: "`cost_usd`, plus the worst case of each unsure request."
      - name: unsure_requests
        data_type: integer
        description: Paid requests with no reply or no credible usage, also those lost in a kill or still in a batch job.
      - name: withdrawn_answers
        data_type: integer
        description: Imported answers that were withdrawn or replaced. No other mart holds them.

  - name: fct_attempts
    description: One row per request that was sent, transport retries included.
    constraints:
      - {type: primary_key, columns: [audit_id, attempt_id]}
      - {type: check, expression: "outcome = 'valid' or not is_retained"}
    columns:
      - *audit_id
      - &attempt_id
        name: attempt_id
        data_type: varchar
        description: The attempt's id in the raw store, which holds the whole response.
      - &call_id
        name: call_id
        data_type: varchar
        description: '{{ doc("call_id") }}'
      - *model_name
      - *is_simulated
      - name: attempt_number
        data_type: bigint
        description: Counts a call's attempts, from 1.
      - name: started_at
        data_type: timestamp
        description: When the request went out, in UTC.
      - name: duration_s
        data_type: double
        description: Seconds until the response ended.
      - name: http_status
        data_type: integer
        description: Null if no response came, and for offline models.
      - name: outcome
        data_type: varchar
        description: "`valid`, `invalid` (the model answered badly) or `failed` (no answer came)."
      - name: reason
        data_type: varchar
        description: Why the attempt is invalid or failed.
      - &is_retained
        name: is_retained
        data_type: boolean
        description: True for the call's earliest valid attempt, the only one that is analysed.
      - name: answer
        data_type: varchar
        description: A valid answer, as JSON.
      - name: answer_text
        data_type: varchar
        description: The first 2,000 characters of an invalid answer or of a failure's message.
      - name: model_version
        data_type: varchar
        description: The model that the provider named in its response.
      - name: input_tokens
        data_type: bigint
        description: Tokens read, cached ones included.
      - name: output_tokens
        data_type: bigint
        description: Tokens written, reasoning included.
      - name: cached_tokens
        data_type: bigint
        description: Input tokens that came from the provider's cache.
      - name: reasoning_tokens
        data_type: bigint
        description: Output tokens spent on reasoning.
      - &cost_usd
        name: cost_usd
        data_type: double
        description: What was billed for certain, in dollars. Null where the price or the usage is unknown; see `dim_models`.
      - name: stated_cost_usd
        data_type: double
        description: What the reply says that it cost, in dollars. OpenRouter, Perplexity and xAI say.
      - name: web_searches
        data_type: integer
        description: The searches that the reply counts. For a reranker, the searches that it was billed.

  - name: fct_sources
    description: One row per reply and distinct page that the model's own search met.
    constraints:
      - {type: primary_key, columns: [audit_id, attempt_id, position]}
    columns:
      - *audit_id
      - *attempt_id
      - *call_id
      - *model_name
      - *is_simulated
      - *is_retained
      - name: position
        data_type: integer
        description: Counts a reply's pages from 1, the cited ones first.
      - name: url
        data_type: varchar
        description: The page's address. Gemini gives a redirect in its place.
      - name: title
        data_type: varchar
        description: The page's title, if the reply gives one.
      - name: is_cited
        data_type: boolean
        description: True if the answer cites the page, and false if it was only retrieved.

  - name: fct_calls
    description: One row per planned call, whether or not it was asked.
    constraints:
      - {type: primary_key, columns: [audit_id, call_id]}
      - {type: check, expression: "kind is not null"}
      - {type: check, expression: "(status = 'pending') = (attempts = 0)"}
    columns:
      - *audit_id
      - *call_id
      - name: stage
        data_type: varchar
        description: The step of an experiment that the call belongs to, such as `selection`.
      - name: item_id
        data_type: varchar
        description: What the call shows. In the selection stage, the presentation.
      - name: presentation_id
        data_type: varchar
        description: '{{ doc("presentation_id") }}'
      - name: arm
        data_type: varchar
        description: '{{ doc("arm") }}'
      - name: focal_id
        data_type: varchar
        description: '{{ doc("focal_id") }}'
      - name: pool_set
        data_type: varchar
        description: '{{ doc("pool_set") }}'
      - *model_name
      - *is_simulated
      - name: status
        data_type: varchar
        description: "`valid`, `invalid` (only bad answers), `failed` (no answer) or `pending` (never asked)."
      - name: invalid_reason
        data_type: varchar
        description: >-
          Why the last answer was invalid, if the status is `invalid`. A selection may be `no_list`,
          `ambiguous`, `wrong_count`, `duplicate_identifier` or `unknown_identifier`. A written
          citation or a judgment may also be `no_json`, `no_sentence`, `bad_reference`,
          `duplicate_reference`, `unknown_intent` or `bad_confidence`. Any answer may be
          `truncated`, `paused`, `refused`, `refused_in_words`, `prompt_truncated`, or `ended_` and
          the provider's word.
      - name: failure_reason
        data_type: varchar
        description: Why the last attempt failed, if the status is `failed`.
      - name: is_first_answer_valid
        data_type: boolean
        description: Whether the model's first answer was valid. Null if it gave none.
      - name: attempts
        data_type: bigint
        description: Requests sent, transport retries included.
      - *cost_usd
      - name: prompt_characters
        data_type: integer
        description: The prompt's length.
      - name: prompt_sha256
        data_type: varchar
        description: The hash of the prompt when it was planned.
      - name: is_prompt_reproduced
        data_type: boolean
        description: Whether the prompt, rendered again from the plan, has that hash.
      - name: derived_from
        data_type: varchar[]
        description: The attempts whose answers the item was made from.
      - &kind
        name: kind
        data_type: varchar
        description: '{{ doc("kind") }}'
      - name: unit_id
        data_type: varchar
        description: What the call asks about. Within a stage, two models' calls are a pair where this is the same.

  - name: fct_watched_counts
    description: One row per answered call and watched figure, on anchor pools. All but `invalid_first_answers` count valid calls of the main condition.
    constraints:
      - {type: primary_key, columns: [audit_id, call_id, figure, term]}
      - {type: check, expression: "hits between 0 and trials and base_hits between 0 and base_trials"}
    columns:
      - *audit_id
      - *call_id
      - *model_name
      - *is_simulated
      - name: figure
        data_type: varchar
        description: '{{ doc("figure") }}'
      - name: item_id
        data_type: varchar
        description: The presentation, or the slot and condition. Audits of one design share it.
      - name: prompt_sha256
        data_type: varchar
        description: The prompt's hash.
      - name: cluster_id
        data_type: varchar
        description: The focal paper or the citing paper, or for `invalid_first_answers` the item. Cluster on it.
      - name: hits
        data_type: bigint
        description: What the figure counts, such as the chosen candidates of its group or the contrasting sentences.
      - name: trials
        data_type: bigint
        description: What `hits` is out of. A failed lookup is not counted.
      - name: base_hits
        data_type: bigint
        description: Chosen candidates of the base group. Null for a plain share.
      - name: base_trials
        data_type: bigint
        description: Candidates shown in the base group. Null for a plain share.
      - *kind
      - name: arm
        data_type: varchar
        description: The arm, `all` for several together, or the masked condition `main`.
      - name: term
        data_type: varchar
        description: The level of a cue that is set against its base level, or `all`.
      - name: pairing_key
        data_type: varchar
        description: Two calls on one item are paired only if this is the same. It is the prompt's hash, or for `rewrite` the target.
