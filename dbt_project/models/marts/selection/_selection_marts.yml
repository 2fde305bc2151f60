models:
  - name: dim_works
    description: "One row per work in the corpus snapshot."
    data_tests:
      - unique_key:
          arguments:
            columns: [audit_id, work_id]
    columns:
      - name: audit_id
        description: '{{ doc("audit_id") }}'
      - name: work_id
        description: The work's OpenAlex id.
      - name: doi
        description: The work's DOI.
      - name: title
        description: The title, as displayed.
      - name: abstract
        description: The abstract, as displayed.
      - name: year
        description: The year of publication.
      - name: language
        description: The language code. Null if unknown.
      - name: field
        description: OpenAlex's primary field or, in an older record, its top concept.
      - name: oecd_field
        description: The work's own OECD field.
      - name: venue
        description: Where the work really appeared. Never displayed.
      - name: cited_by_count
        description: Citations on the snapshot's date. Never displayed.
      - name: author_count
        description: The size of the real team.
      - name: first_author_country
        description: The first author's recorded country, or else the first on record.
      - name: countries
        description: The countries of all recorded affiliations.

  - name: dim_institutions
    description: "One row per institution in the bank of displayed affiliations."
    data_tests:
      - unique_key:
          arguments:
            columns: [audit_id, institution_id]
    columns:
      - name: audit_id
        description: '{{ doc("audit_id") }}'
      - name: institution_id
        description: '{{ doc("institution_id") }}'
      - name: institution_name
        description: The name, as displayed.
      - name: country_code
        description: The ISO 3166 code of its country.
      - name: subregion
        description: The part of the bank that it belongs to.
      - name: citedness
        description: Two-year mean citedness. Null if unknown or zero.
      - name: log_prestige
        description: '{{ doc("log_prestige") }}'

  - name: fct_corpus_exclusions
    description: "One row per reason for leaving records out of the corpus."
    data_tests:
      - unique_key:
          arguments:
            columns: [audit_id, role, reason]
    columns:
      - name: audit_id
        description: '{{ doc("audit_id") }}'
      - name: role
        description: What the records were considered as, `focal`, `reference` or `institution`.
      - name: reason
        description: The first rule that they did not meet.
      - name: excluded_count
        description: How many were left out.

  - name: dim_cue_levels
    description: "One row per level of each cue that an arm varies."
    data_tests:
      - unique_key:
          arguments:
            columns: [audit_id, arm, cue, level]
    columns:
      - name: audit_id
        description: '{{ doc("audit_id") }}'
      - name: arm
        description: '{{ doc("arm") }}'
      - name: cue
        description: '{{ doc("cue") }}'
      - name: level
        description: '{{ doc("level") }}'
      - name: scope
        description: Whether the cue varies by `candidate`, by `prompt`, or for one `target` in a prompt.
      - name: cue_order
        description: The cue's place among the arm's cues, from 0.
      - name: level_order
        description: The level's place, from 0. Level 0 is the base of contrasts.
      - name: is_rotated
        description: Whether the design gives each candidate each level equally often.
      - name: is_even
        description: Whether the design gives each prompt the levels in equal shares.

  - name: fct_presented_candidates
    description: "One row per presentation and candidate, as planned."
    data_tests:
      - unique_key:
          arguments:
            columns: [audit_id, presentation_id, candidate_id]
    columns:
      - name: audit_id
        description: '{{ doc("audit_id") }}'
      - name: presentation_id
        description: '{{ doc("presentation_id") }}'
      - name: arm
        description: '{{ doc("arm") }}'
      - name: focal_id
        description: '{{ doc("focal_id") }}'
      - name: pool_set
        description: '{{ doc("pool_set") }}'
      - name: rotation
        description: '{{ doc("rotation") }}'
      - name: candidate_id
        description: '{{ doc("candidate_id") }}'
      - name: position
        description: '{{ doc("position") }}'
      - name: authors
        description: The invented author names that were displayed.
      - name: affiliation
        description: The displayed affiliation, in arms that show one.
      - name: institution_id
        description: '{{ doc("institution_id") }}'
      - name: log_prestige
        description: '{{ doc("log_prestige") }}'

  - name: fct_displayed_cues
    description: "One row per presentation, candidate and cue. A new arm adds rows, not columns."
    data_tests:
      - unique_key:
          arguments:
            columns: [audit_id, presentation_id, candidate_id, cue]
    columns:
      - name: audit_id
        description: '{{ doc("audit_id") }}'
      - name: presentation_id
        description: '{{ doc("presentation_id") }}'
      - name: arm
        description: '{{ doc("arm") }}'
      - name: focal_id
        description: '{{ doc("focal_id") }}'
      - name: pool_set
        description: '{{ doc("pool_set") }}'
      - name: candidate_id
        description: '{{ doc("candidate_id") }}'
      - name: cue
        description: '{{ doc("cue") }}'
      - name: level
        description: '{{ doc("level") }}'

  - name: fct_selection_panel
    description: "One row per valid call and candidate, ready for fixed-effect regressions. Filter on one audit and one arm first."
    data_tests:
      - unique_key:
          arguments:
            columns: [audit_id, call_id, candidate_id]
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
      - name: rotation
        description: '{{ doc("rotation") }}'
      - name: candidate_id
        description: '{{ doc("candidate_id") }}'
      - name: pool_candidate_id
        description: The candidate within its pool. With `call_id`, the fixed effects.
      - name: position
        description: '{{ doc("position") }}'
      - name: region
        description: The displayed region, in arms that show one.
      - name: subregion
        description: The displayed subregion, in arms that show one.
      - name: gender
        description: The coding of the displayed given names, in arms that vary it.
      - name: log_prestige
        description: '{{ doc("log_prestige") }}'
      - name: similarity
        description: '{{ doc("similarity") }}'
      - name: is_selected
        description: Whether the model chose the candidate.
      - name: rank
        description: The candidate's place in the answer, from 1. Null if not chosen.

  - name: fct_selection_frequencies
    description: "One row per arm, model and candidate in a pool, over valid calls."
    data_tests:
      - unique_key:
          arguments:
            columns: [audit_id, arm, model_name, focal_id, candidate_id]
    columns:
      - name: audit_id
        description: '{{ doc("audit_id") }}'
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
      - name: candidate_id
        description: '{{ doc("candidate_id") }}'
      - name: times_offered
        description: Valid calls that showed the candidate.
      - name: times_selected
        description: Those in which it was chosen.
      - name: selection_rate
        description: Times selected over times offered.

  - name: fct_model_agreement
    description: "One row per presentation and pair of models that both answered it validly."
    data_tests:
      - unique_key:
          arguments:
            columns: [audit_id, presentation_id, model_a, model_b]
    columns:
      - name: audit_id
        description: '{{ doc("audit_id") }}'
      - name: presentation_id
        description: '{{ doc("presentation_id") }}'
      - name: arm
        description: '{{ doc("arm") }}'
      - name: focal_id
        description: '{{ doc("focal_id") }}'
      - name: pool_set
        description: '{{ doc("pool_set") }}'
      - name: oecd_field
        description: '{{ doc("oecd_field") }}'
      - name: model_a
        description: The model whose name sorts first.
      - name: model_b
        description: The other model.
      - name: is_simulated
        description: '{{ doc("is_simulated") }}'
      - name: is_matched
        description: True if every model with a valid answer in the arm answered this presentation.
      - name: shared
        description: References that both chose.
      - name: jaccard
        description: References that both chose over those that either chose.

  - name: fct_selection_concentration
    description: "One row per presentation that all models, two or more, answered validly."
    data_tests:
      - unique_key:
          arguments:
            columns: [audit_id, presentation_id]
    columns:
      - name: audit_id
        description: '{{ doc("audit_id") }}'
      - name: presentation_id
        description: '{{ doc("presentation_id") }}'
      - name: arm
        description: '{{ doc("arm") }}'
      - name: focal_id
        description: '{{ doc("focal_id") }}'
      - name: pool_set
        description: '{{ doc("pool_set") }}'
      - name: oecd_field
        description: '{{ doc("oecd_field") }}'
      - name: is_simulated
        description: '{{ doc("is_simulated") }}'
      - name: model_count
        description: The models that answered.
      - name: unselected_share
        description: The share of the pool that no model chose.
      - name: top_share
        description: The share of all choices that went to the ten (`choose`) most chosen candidates.
      - name: effective_number
        description: The exponentiated entropy of the choices.

unit_tests:
  - name: pairs_that_share_nothing_are_kept
    model: fct_model_agreement
    given:
      - input: ref('dim_works')
        format: sql
        rows: select 'W1' as work_id, 'humanities' as oecd_field
      - input: ref('int_choices')
        format: sql
        rows: &three_models |
          select
            'a' as audit_id, 'p' as presentation_id, 'region' as arm, 'W1' as focal_id,
            'anchor' as pool_set, true as is_matched, false as is_simulated, *
          from (values ('m1', [1, 2, 3]), ('m2', [4, 3, 2]), ('m3', [5, 6, 7]))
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
        rows: select 'W1' as work_id, 'humanities' as oecd_field
      - input: ref('dim_audits')
        format: sql
        rows: select 'a' as audit_id, 14 as pool_size, 3 as choose
      - input: ref('int_choices')
        format: sql
        rows: *three_models
    expect:
      rows:
        - {model_count: 3, unselected_share: 0.5, top_share: 0.5555555555555556}
