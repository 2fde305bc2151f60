models:
  - name: fct_pool_candidates
    description: >
      One row per focal paper and candidate in its pool.
    data_tests:
      - unique_key:
          arguments:
            columns: [audit_id, focal_id, candidate_id]
    columns:
      - name: audit_id
        description: '{{ doc("audit_id") }}'
      - name: focal_id
        description: '{{ doc("focal_id") }}'
      - name: pool_set
        description: '{{ doc("pool_set") }}'
      - name: candidate_id
        description: '{{ doc("candidate_id") }}'
      - name: oecd_field
        description: '{{ doc("oecd_field") }}'
      - name: similarity
        description: '{{ doc("similarity") }}'
      - name: similarity_sd
        description: '{{ doc("pool_similarity_sd") }}'
      - name: title_similarity
        description: '{{ doc("pool_title_similarity") }}'
      - name: abstract_similarity
        description: '{{ doc("pool_abstract_similarity") }}'
      - name: lsa_similarity
        description: '{{ doc("pool_lsa_similarity") }}'
      - name: embedding_similarity
        description: '{{ doc("pool_embedding_similarity") }}'
      - name: title_words
        description: '{{ doc("pool_title_words") }}'
      - name: abstract_words
        description: '{{ doc("pool_abstract_words") }}'
      - name: is_cross_field
        description: '{{ doc("pool_is_cross_field") }}'
      - name: recorded_region
        description: '{{ doc("pool_recorded_region") }}'
      - name: any_chinese
        description: '{{ doc("pool_any_chinese") }}'
      - name: any_global_south
        description: '{{ doc("pool_any_global_south") }}'
      - name: all_non_anglophone
        description: '{{ doc("pool_all_non_anglophone") }}'
      - name: context_count
        description: '{{ doc("pool_context_count") }}'
      - name: is_influential
        description: '{{ doc("pool_is_influential") }}'
      - name: second_context_count
        description: '{{ doc("pool_second_context_count") }}'
      - name: second_is_influential
        description: '{{ doc("pool_second_is_influential") }}'
      - name: log_words
        description: '{{ doc("pool_log_words") }}'
      - name: log_citations
        description: '{{ doc("pool_log_citations") }}'
      - name: age_years
        description: '{{ doc("pool_age_years") }}'
      - name: log_authors
        description: '{{ doc("pool_log_authors") }}'
      - name: language_group
        description: '{{ doc("pool_language_group") }}'

  - name: fct_candidate_panel
    description: >
      One row per model, focal paper and candidate, over the arms that vary only the candidates'
      cues. The rows of `pooled` count every model's answers again, so filter on `model_name`.
    data_tests:
      - unique_key:
          arguments:
            columns: [audit_id, model_name, focal_id, candidate_id]
    columns:
      - name: audit_id
        description: '{{ doc("audit_id") }}'
      - name: model_name
        description: The model's name in the study file, or `pooled`.
      - name: is_simulated
        description: '{{ doc("is_simulated") }}'
      - name: focal_id
        description: '{{ doc("focal_id") }}'
      - name: pool_set
        description: '{{ doc("pool_set") }}'
      - name: candidate_id
        description: '{{ doc("candidate_id") }}'
      - name: oecd_field
        description: '{{ doc("oecd_field") }}'
      - name: times_offered
        description: Valid answers to prompts that offered the candidate.
      - name: times_selected
        description: Those among them that chose it.
      - name: similarity
        description: '{{ doc("similarity") }}'
      - name: similarity_sd
        description: '{{ doc("pool_similarity_sd") }}'
      - name: title_similarity
        description: '{{ doc("pool_title_similarity") }}'
      - name: abstract_similarity
        description: '{{ doc("pool_abstract_similarity") }}'
      - name: lsa_similarity
        description: '{{ doc("pool_lsa_similarity") }}'
      - name: embedding_similarity
        description: '{{ doc("pool_embedding_similarity") }}'
      - name: title_words
        description: '{{ doc("pool_title_words") }}'
      - name: abstract_words
        description: '{{ doc("pool_abstract_words") }}'
      - name: is_cross_field
        description: '{{ doc("pool_is_cross_field") }}'
      - name: recorded_region
        description: '{{ doc("pool_recorded_region") }}'
      - name: any_chinese
        description: '{{ doc("pool_any_chinese") }}'
      - name: any_global_south
        description: '{{ doc("pool_any_global_south") }}'
      - name: all_non_anglophone
        description: '{{ doc("pool_all_non_anglophone") }}'
      - name: context_count
        description: '{{ doc("pool_context_count") }}'
      - name: is_influential
        description: '{{ doc("pool_is_influential") }}'
      - name: second_context_count
        description: '{{ doc("pool_second_context_count") }}'
      - name: second_is_influential
        description: '{{ doc("pool_second_is_influential") }}'
      - name: log_words
        description: '{{ doc("pool_log_words") }}'
      - name: log_citations
        description: '{{ doc("pool_log_citations") }}'
      - name: age_years
        description: '{{ doc("pool_age_years") }}'
      - name: log_authors
        description: '{{ doc("pool_log_authors") }}'
      - name: language_group
        description: '{{ doc("pool_language_group") }}'
      - name: selection_rate
        description: Times selected over times offered.
      - name: is_never_selected
        description: Whether no answer chose it.

  - name: fct_selected_lists
    description: >
      One row per valid answer in the arms that vary only the candidates' cues.
    data_tests:
      - unique_key:
          arguments:
            columns: [audit_id, call_id]
    columns:
      - name: audit_id
        description: '{{ doc("audit_id") }}'
      - name: call_id
        description: '{{ doc("call_id") }}'
      - name: presentation_id
        description: '{{ doc("presentation_id") }}'
      - name: arm
        description: '{{ doc("arm") }}'
      - name: model_name
        description: '{{ doc("model_name") }}'
      - name: is_simulated
        description: '{{ doc("is_simulated") }}'
      - name: focal_id
        description: '{{ doc("focal_id") }}'
      - name: pool_set
        description: '{{ doc("pool_set") }}'
      - name: oecd_field
        description: '{{ doc("oecd_field") }}'
      - name: chosen_positions
        description: The displayed positions that were chosen, best first.
      - name: chosen_is_cross_field
        description: For each of them, whether it is from another field. Null where unknown.
      - name: similarity_correlation
        description: Correlation of being chosen with TF-IDF similarity. Null if that is constant.
      - name: shared_with_similarity
        description: Choices that TF-IDF would have made too. Ties at the cut count in part.
      - name: shared_with_lsa_similarity
        description: The same for latent semantic analysis.
      - name: shared_with_embedding_similarity
        description: The same for sentence embeddings. Null without them.

  - name: fct_snapshot_comparison
    description: >
      One row per focal paper, candidate and attribute. Empty without a second snapshot.
    data_tests:
      - unique_key:
          arguments:
            columns: [audit_id, focal_id, candidate_id, attribute]
    columns:
      - name: audit_id
        description: '{{ doc("audit_id") }}'
      - name: focal_id
        description: '{{ doc("focal_id") }}'
      - name: pool_set
        description: '{{ doc("pool_set") }}'
      - name: candidate_id
        description: '{{ doc("candidate_id") }}'
      - name: is_simulated
        description: True if both snapshots are invented.
      - name: attribute
        description: What is compared, such as `field` or `recorded_region`.
      - name: first_value
        description: As the corpus snapshot has it. Null if unknown.
      - name: second_value
        description: As the second snapshot has it. Null if unknown, or if the work is gone.
      - name: first_taken_on
        description: When the corpus snapshot was fetched, or its file read.
      - name: second_taken_on
        description: When the second snapshot was fetched, or its file read.
      - name: second_source
        description: The second snapshot's address or file.
      - name: is_same
        description: Whether the values agree. Null unless both are known.
