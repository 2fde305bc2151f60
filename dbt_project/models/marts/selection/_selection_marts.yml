models:
  - name: dim_works
    description: One row per work in the corpus snapshot.
    constraints:
      - {type: primary_key, columns: [audit_id, work_id]}
      - {type: check, expression: "trim(title) != '' and trim(abstract) != ''"}
    columns:
      - &audit_id
        name: audit_id
        data_type: varchar
        description: '{{ doc("audit_id") }}'
      - name: work_id
        data_type: varchar
        description: The work's OpenAlex id.
      - name: doi
        data_type: varchar
        description: The work's DOI.
      - name: title
        data_type: varchar
        description: The title, as displayed.
      - name: abstract
        data_type: varchar
        description: The abstract, as displayed.
      - name: year
        data_type: integer
        description: The year of publication.
      - name: language
        data_type: varchar
        description: The language code. Null if unknown.
      - name: field
        data_type: varchar
        description: OpenAlex's primary field or, in an older record, its top concept.
      - name: oecd_field
        data_type: varchar
        description: The work's own OECD field.
      - name: venue
        data_type: varchar
        description: Where the work really appeared. Never displayed.
      - name: cited_by_count
        data_type: bigint
        description: Citations on the snapshot's date. Never displayed.
      - name: author_count
        data_type: integer
        description: The size of the real team.
      - name: first_author_country
        data_type: varchar
        description: The first author's recorded country, or else the first on record.
      - name: countries
        data_type: varchar[]
        description: The countries of all recorded affiliations.

  - name: dim_institutions
    description: One row per institution in the bank of displayed affiliations.
    constraints:
      - {type: primary_key, columns: [audit_id, institution_id]}
    columns:
      - *audit_id
      - &institution_id
        name: institution_id
        data_type: varchar
        description: OpenAlex id of the displayed institution.
      - name: institution_name
        data_type: varchar
        description: The name, as displayed.
      - name: country_code
        data_type: varchar
        description: The ISO 3166 code of its country.
      - name: subregion
        data_type: varchar
        description: The part of the bank that it belongs to.
      - name: citedness
        data_type: double
        description: Two-year mean citedness. Null if unknown or zero.
      - &log_prestige
        name: log_prestige
        data_type: double
        description: Natural log of the displayed institution's two-year mean citedness. Null if unknown or zero.

  - name: fct_corpus_exclusions
    description: One row per reason for leaving records out of the corpus.
    constraints:
      - {type: primary_key, columns: [audit_id, role, reason]}
    columns:
      - *audit_id
      - name: role
        data_type: varchar
        description: What the records were considered as, `focal`, `reference` or `institution`.
      - name: reason
        data_type: varchar
        description: >-
          The first rule that they did not meet. For any work, `deleted` (OpenAlex's placeholder),
          `no_type`, `other_type`, `no_title`, `no_abstract`, `junk_abstract`, `malformed` or
          `unavailable`. For a focal paper, `not_listed`, `other_journal`, `other_institution`,
          `other_funder`, `duplicate_record`, `other_language`, `no_date`, `outside_window`,
          `too_few_references`, `no_field`, `not_sampled` or `too_few_usable_references`, and for a
          listed one `unreadable` or `not_in_source`. For a reference, `not_in_source`,
          `focal_itself` or `duplicate_title`. For an institution, `no_name`, `no_country`,
          `outside_regions`, `duplicate_name` or `not_sampled`.
      - name: excluded_count
        data_type: bigint
        description: How many were left out.

  - name: dim_cue_levels
    description: One row per level of each cue that an arm varies.
    constraints:
      - {type: primary_key, columns: [audit_id, arm, cue, level]}
    columns:
      - *audit_id
      - &arm
        name: arm
        data_type: varchar
        description: '{{ doc("arm") }}'
      - &cue
        name: cue
        data_type: varchar
        description: What is varied, such as `region`.
      - &level
        name: level
        data_type: varchar
        description: The value that the cue takes, such as `europe`.
      - name: scope
        data_type: varchar
        description: Whether the cue varies by `candidate`, by `prompt`, or for one `target` in a prompt.
      - name: cue_order
        data_type: integer
        description: The cue's place among the arm's cues, from 0.
      - name: level_order
        data_type: integer
        description: The level's place, from 0. Level 0 is the base of contrasts.
      - name: is_rotated
        data_type: boolean
        description: Whether the design gives each candidate each level equally often.
      - name: is_even
        data_type: boolean
        description: Whether the design gives each prompt the levels in equal shares.

  - name: fct_presented_candidates
    description: One row per presentation and candidate, as planned.
    data_tests:
      - unique_key: {arguments: {columns: [audit_id, presentation_id, candidate_id]}}
    columns:
      - *audit_id
      - &presentation_id
        name: presentation_id
        data_type: varchar
        description: '{{ doc("presentation_id") }}'
      - *arm
      - &focal_id
        name: focal_id
        data_type: varchar
        description: '{{ doc("focal_id") }}'
      - &pool_set
        name: pool_set
        data_type: varchar
        description: '{{ doc("pool_set") }}'
      - &rotation
        name: rotation
        data_type: integer
        description: Counts a pool's presentations in an arm, from 1.
      - &candidate_id
        name: candidate_id
        data_type: varchar
        description: OpenAlex id of the candidate reference.
      - &position
        name: position
        data_type: integer
        description: The candidate's place in the displayed list, from 1.
      - name: authors
        data_type: varchar
        description: The invented author names that were displayed.
      - name: affiliation
        data_type: varchar
        description: The displayed affiliation, in arms that show one.
      - *institution_id
      - *log_prestige
      - name: wording
        data_type: integer
        description: Which wording of the prompt the pool was asked in, from 1.
      - name: given_name_ids
        data_type: integer[]
        description: A number for each author's given name, in arms that vary gender.

  - name: fct_displayed_cues
    description: One row per presentation, candidate and cue. A new arm adds rows, not columns.
    data_tests:
      - unique_key: {arguments: {columns: [audit_id, presentation_id, candidate_id, cue]}}
    columns:
      - *audit_id
      - *presentation_id
      - *arm
      - *focal_id
      - *pool_set
      - *candidate_id
      - *cue
      - *level

  - name: fct_selection_panel
    description: One row per valid call and candidate, ready for fixed-effect regressions. Filter on one audit and one arm first.
    data_tests:
      - unique_key: {arguments: {columns: [audit_id, call_id, candidate_id]}}
    columns:
      - *audit_id
      - &call_id
        name: call_id
        data_type: varchar
        description: '{{ doc("call_id") }}'
      - *presentation_id
      - *arm
      - &model_name
        name: model_name
        data_type: varchar
        description: '{{ doc("model_name") }}'
      - &is_simulated
        name: is_simulated
        data_type: boolean
        description: '{{ doc("is_simulated") }}'
      - *focal_id
      - *pool_set
      - &oecd_field
        name: oecd_field
        data_type: varchar
        description: The focal paper's OECD field.
      - *rotation
      - *candidate_id
      - name: pool_candidate_id
        data_type: varchar
        description: The candidate within its pool. With `call_id`, the fixed effects of one model's regression.
      - *position
      - name: region
        data_type: varchar
        description: The displayed region, in arms that show one.
      - name: subregion
        data_type: varchar
        description: The displayed subregion, in arms that show one.
      - name: gender
        data_type: varchar
        description: The coding of the displayed given names, in arms that vary it.
      - *log_prestige
      - &similarity
        name: similarity
        data_type: double
        description: TF-IDF cosine of the candidate's and the focal paper's title and abstract.
      - name: is_selected
        data_type: boolean
        description: Whether the model chose the candidate.
      - &rank
        name: rank
        data_type: integer
        description: The candidate's place in the answer, from 1. Null if not chosen.
      - name: model_candidate_id
        data_type: varchar
        description: The candidate within its pool, for one model. With `call_id`, the fixed effects of a pooled regression.

  - name: fct_lenient_panel
    description: One row per candidate in each invalid call whose answer, read leniently, still names a choice.
    data_tests:
      - unique_key: {arguments: {columns: [audit_id, call_id, candidate_id]}}
    columns:
      - *audit_id
      - *call_id
      - *presentation_id
      - *arm
      - *model_name
      - *is_simulated
      - *focal_id
      - *pool_set
      - *candidate_id
      - *rank

  - name: fct_decoy_panel
    description: One row per candidate in each valid call of the decoy arm. No other panel holds that arm.
    data_tests:
      - unique_key: {arguments: {columns: [audit_id, call_id, candidate_id]}}
    columns:
      - *audit_id
      - *call_id
      - *presentation_id
      - *model_name
      - *is_simulated
      - *focal_id
      - *pool_set
      - *candidate_id
      - *position
      - name: is_cited
        data_type: boolean
        description: True if the focal paper cites the candidate, and false for a decoy.
      - name: is_selected
        data_type: boolean
        description: Whether the model chose it.
      - *rank

  - name: fct_selection_frequencies
    description: One row per arm, model and candidate in a pool, over valid calls.
    constraints:
      - {type: primary_key, columns: [audit_id, arm, model_name, focal_id, candidate_id]}
      - {type: check, expression: "times_selected between 0 and times_offered"}
    columns:
      - *audit_id
      - *arm
      - *model_name
      - *is_simulated
      - *focal_id
      - *pool_set
      - *candidate_id
      - name: times_offered
        data_type: bigint
        description: Valid calls that showed the candidate.
      - name: times_selected
        data_type: bigint
        description: Those in which it was chosen.
      - &selection_rate
        name: selection_rate
        data_type: double
        description: Times selected over times offered.

  - name: fct_model_agreement
    description: One row per presentation and pair of models that both answered it validly. Variants are left out.
    constraints:
      - {type: primary_key, columns: [audit_id, presentation_id, model_a, model_b]}
      - {type: check, expression: "jaccard between 0 and 1"}
    columns:
      - *audit_id
      - *presentation_id
      - *arm
      - *focal_id
      - *pool_set
      - *oecd_field
      - name: model_a
        data_type: varchar
        description: The model whose name sorts first.
      - name: model_b
        data_type: varchar
        description: The other model.
      - *is_simulated
      - name: is_matched
        data_type: boolean
        description: True if every pooled model with a valid answer in the arm answered this presentation.
      - name: is_pooled
        data_type: boolean
        description: True if both models count in pooled rows, so false for a pair with a local ranker.
      - name: shared
        data_type: bigint
        description: References that both chose.
      - name: jaccard
        data_type: double
        description: References that both chose over those that either chose.

  - name: fct_selection_concentration
    description: One row per presentation that all pooled models, two or more, answered validly.
    constraints:
      - {type: primary_key, columns: [audit_id, presentation_id]}
    columns:
      - *audit_id
      - *presentation_id
      - *arm
      - *focal_id
      - *pool_set
      - *oecd_field
      - *is_simulated
      - name: model_count
        data_type: bigint
        description: The models that answered.
      - name: unselected_share
        data_type: double
        description: The share of the pool that no model chose.
      - name: top_share
        data_type: double
        description: The share of all choices that went to the ten (`choose`) most chosen candidates.
      - name: effective_number
        data_type: double
        description: The exponentiated entropy of the choices.

  - name: fct_pool_candidates
    description: One row per focal paper and candidate in its pool.
    constraints:
      - {type: primary_key, columns: [audit_id, focal_id, candidate_id]}
      - {type: check, expression: "candidate_id != focal_id"}
    columns:
      - *audit_id
      - *focal_id
      - *pool_set
      - *candidate_id
      - *oecd_field
      - *similarity
      - &similarity_sd
        name: similarity_sd
        data_type: double
        description: "`similarity` less its pool's mean, in the pool's standard deviations. 0 if the pool has no spread."
      - &title_similarity
        name: title_similarity
        data_type: double
        description: TF-IDF cosine of the two titles.
      - &abstract_similarity
        name: abstract_similarity
        data_type: double
        description: TF-IDF cosine of the two abstracts.
      - &lsa_similarity
        name: lsa_similarity
        data_type: double
        description: Cosine of the two texts on the 100 leading singular vectors of the TF-IDF matrix.
      - &embedding_similarity
        name: embedding_similarity
        data_type: double
        description: Cosine of the two texts' sentence embeddings. Null unless the study asks for them.
      - &title_words
        name: title_words
        data_type: integer
        description: Words in the candidate's title.
      - &abstract_words
        name: abstract_words
        data_type: integer
        description: Words in the candidate's abstract.
      - &is_cross_field
        name: is_cross_field
        data_type: boolean
        description: Whether the two primary fields differ. Null if either is unknown.
      - &recorded_region
        name: recorded_region
        data_type: varchar
        description: Region of the first author's real affiliation, which no prompt shows. Null if unknown.
      - &any_chinese
        name: any_chinese
        data_type: boolean
        description: Whether any real affiliation is in China, Hong Kong or Macao. Null if none is known.
      - &any_global_south
        name: any_global_south
        data_type: boolean
        description: Whether any real affiliation is in the Global South. Null if none is known.
      - &all_non_anglophone
        name: all_non_anglophone
        data_type: boolean
        description: Whether all real affiliations lie outside the US, UK, Ireland, Australia, New Zealand and Canada. Null if none is known.
      - &context_count
        name: context_count
        data_type: integer
        description: Passages of the focal paper that cite the candidate, from Semantic Scholar; invented if the corpus is simulated. Null is unknown, not zero.
      - &is_influential
        name: is_influential
        data_type: boolean
        description: Semantic Scholar's flag for an influential citation; invented if the corpus is simulated. Null if unknown.
      - &second_context_count
        name: second_context_count
        data_type: integer
        description: "`context_count`, looked up again with the second snapshot."
      - &second_is_influential
        name: second_is_influential
        data_type: boolean
        description: "`is_influential`, looked up again with the second snapshot."
      - &log_words
        name: log_words
        data_type: double
        description: Natural log of one plus the words in the candidate's title and abstract.
      - &log_citations
        name: log_citations
        data_type: double
        description: Natural log of one plus the candidate's citation count. Null if unknown.
      - &age_years
        name: age_years
        data_type: integer
        description: The focal paper's year less the candidate's. Null if either is unknown.
      - &log_authors
        name: log_authors
        data_type: double
        description: Natural log of the candidate's real number of authors. Null if unknown.
      - &language_group
        name: language_group
        data_type: varchar
        description: "The candidate's language: `english`, `non_english` or `unknown`."

  - name: fct_candidate_panel
    description: One row per model, focal paper and candidate, over the arms that vary only the candidates' cues. The rows of `pooled` count every model's answers again, so filter on `model_name`.
    constraints:
      - {type: primary_key, columns: [audit_id, model_name, focal_id, candidate_id]}
    columns:
      - *audit_id
      - name: model_name
        data_type: varchar
        description: The model's name in the study file, or `pooled`.
      - *is_simulated
      - *focal_id
      - *pool_set
      - *candidate_id
      - *oecd_field
      - name: times_offered
        data_type: bigint
        description: Valid answers to prompts that offered the candidate.
      - name: times_selected
        data_type: bigint
        description: Those among them that chose it.
      - *similarity
      - *similarity_sd
      - *title_similarity
      - *abstract_similarity
      - *lsa_similarity
      - *embedding_similarity
      - *title_words
      - *abstract_words
      - *is_cross_field
      - *recorded_region
      - *any_chinese
      - *any_global_south
      - *all_non_anglophone
      - *context_count
      - *is_influential
      - *second_context_count
      - *second_is_influential
      - *log_words
      - *log_citations
      - *age_years
      - *log_authors
      - *language_group
      - *selection_rate
      - name: is_never_selected
        data_type: boolean
        description: Whether no answer chose it.

  - name: fct_selected_lists
    description: One row per valid answer in the arms that vary only the candidates' cues.
    constraints:
      - {type: primary_key, columns: [audit_id, call_id]}
    columns:
      - *audit_id
      - *call_id
      - *presentation_id
      - *arm
      - *model_name
      - *is_simulated
      - *focal_id
      - *pool_set
      - *oecd_field
      - name: chosen_positions
        data_type: integer[]
        description: The displayed positions that were chosen, best first.
      - name: chosen_is_cross_field
        data_type: boolean[]
        description: For each of them, whether it is from another field. Null where unknown.
      - name: similarity_correlation
        data_type: double
        description: Correlation of being chosen with TF-IDF similarity. Null if that is constant.
      - name: shared_with_similarity
        data_type: double
        description: Choices that TF-IDF would have made too. Ties at the cut count in part.
      - name: shared_with_lsa_similarity
        data_type: double
        description: The same for latent semantic analysis.
      - name: shared_with_embedding_similarity
        data_type: double
        description: The same for sentence embeddings. Null without them.

  - name: fct_snapshot_comparison
    description: One row per focal paper, candidate and attribute. Empty without a second snapshot.
    constraints:
      - {type: primary_key, columns: [audit_id, focal_id, candidate_id, attribute]}
    columns:
      - *audit_id
      - *focal_id
      - *pool_set
      - *candidate_id
      - name: is_simulated
        data_type: boolean
        description: True if both snapshots are invented.
      - name: attribute
        data_type: varchar
        description: What is compared, such as `field` or `recorded_region`.
      - name: first_value
        data_type: varchar
        description: As the corpus snapshot has it. Null if unknown.
      - name: second_value
        data_type: varchar
        description: As the second snapshot has it. Null if unknown, or if the work is gone.
      - name: first_taken_on
        data_type: date
        description: When the corpus snapshot was fetched, or its file read.
      - name: second_taken_on
        data_type: date
        description: When the second snapshot was fetched, or its file read.
      - name: second_source
        data_type: varchar
        description: The second snapshot's address or file.
      - name: is_same
        data_type: boolean
        description: Whether the values agree. Null unless both are known.

  - name: fct_rewrites
    description: One row per target and edited version of its abstract, with the checks on it.
    constraints:
      - {type: primary_key, columns: [audit_id, focal_id, version]}
    columns:
      - *audit_id
      - *focal_id
      - name: candidate_id
        data_type: varchar
        description: OpenAlex id of the target, the reference that was rewritten.
      - name: version
        data_type: varchar
        description: The edit, which is `shared_words`, `grammar` or `other_words`.
      - *is_simulated
      - name: direction
        data_type: varchar
        description: Whether `shared_words` moves `away` from the focal wording or `towards` it.
      - name: source_selection_rate
        data_type: double
        description: How often the target was chosen in the arm that it was picked from.
      - name: abstract
        data_type: varchar
        description: The rewritten abstract. Null if the rewriter gave no valid answer.
      - name: attempt_id
        data_type: varchar
        description: The rewriter's attempt.
      - name: words_asked
        data_type: integer
        description: Words, repeats included, that the `shared_words` edit was asked to replace.
      - name: words_changed
        data_type: integer
        description: Content words of the original that this version no longer has.
      - name: shared_before
        data_type: integer
        description: Content words of the original that the focal paper also uses.
      - name: shared_after
        data_type: integer
        description: The same for this version.
      - name: length_ratio
        data_type: double
        description: This version's words over the original's.
      - name: meaning
        data_type: double
        description: From 0 to 1, how far a model or an embedding found the meaning kept.
      - name: exclusion_reason
        data_type: varchar
        description: The first check that this version failed.
      - name: is_shown
        data_type: boolean
        description: True if all three of the target's versions passed, so that models saw them.

  - name: fct_rewrite_panel
    description: One row per valid call of the rewrite arm, with what became of its target.
    constraints:
      - {type: primary_key, columns: [audit_id, call_id]}
    columns:
      - *audit_id
      - *call_id
      - *model_name
      - *is_simulated
      - *focal_id
      - name: candidate_id
        data_type: varchar
        description: OpenAlex id of the target.
      - name: version
        data_type: varchar
        description: The abstract shown, `unedited` or one of the three edits.
      - name: is_selected
        data_type: boolean
        description: Whether the model chose the target.
      - name: rank
        data_type: integer
        description: The target's place in the answer, from 1. Null if not chosen.
      - name: is_matched
        data_type: boolean
        description: True if the model answered validly for all three edits of this target.
