sources:
  - name: raw
    tables:
      - name: rewrites

models:
  - name: fct_rewrites
    description: One row per target and edited version of its abstract, with the checks on it.
    data_tests:
      - unique_key:
          arguments:
            columns: [audit_id, focal_id, version]
    columns:
      - name: audit_id
        description: '{{ doc("audit_id") }}'
      - name: focal_id
        description: '{{ doc("focal_id") }}'
      - name: candidate_id
        description: OpenAlex id of the target, the reference that was rewritten.
      - name: version
        description: The edit, which is `shared_words`, `grammar` or `other_words`.
      - name: is_simulated
        description: '{{ doc("is_simulated") }}'
      - name: direction
        description: Whether `shared_words` moves `away` from the focal wording or `towards` it.
      - name: source_selection_rate
        description: How often the target was chosen in the arm that it was picked from.
      - name: abstract
        description: The rewritten abstract. Null if the rewriter gave no valid answer.
      - name: attempt_id
        description: The rewriter's attempt.
      - name: words_asked
        description: Words, repeats included, that the `shared_words` edit was asked to replace.
      - name: words_changed
        description: Content words of the original that this version no longer has.
      - name: shared_before
        description: Content words of the original that the focal paper also uses.
      - name: shared_after
        description: The same for this version.
      - name: length_ratio
        description: This version's words over the original's.
      - name: meaning
        description: From 0 to 1, how far a model or an embedding found the meaning kept.
      - name: exclusion_reason
        description: The first check that this version failed.
      - name: is_shown
        description: True if all three of the target's versions passed, so that models saw them.

  - name: fct_rewrite_panel
    description: One row per valid call of the rewrite arm, with what became of its target.
    data_tests:
      - unique_key:
          arguments:
            columns: [audit_id, call_id]
    columns:
      - name: audit_id
        description: '{{ doc("audit_id") }}'
      - name: call_id
        description: '{{ doc("call_id") }}'
      - name: model_name
        description: '{{ doc("model_name") }}'
      - name: is_simulated
        description: '{{ doc("is_simulated") }}'
      - name: focal_id
        description: '{{ doc("focal_id") }}'
      - name: candidate_id
        description: OpenAlex id of the target.
      - name: version
        description: The abstract shown, `unedited` or one of the three edits.
      - name: is_selected
        description: Whether the model chose the target.
      - name: rank
        description: The target's place in the answer, from 1. Null if not chosen.
      - name: is_matched
        description: True if the model answered validly for all three edits of this target.
