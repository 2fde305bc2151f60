models:
  - name: dim_search_designs
    description: One row per audit with a search section.
    constraints:
      - {type: primary_key, columns: [audit_id]}
    columns:
      - &audit_id
        name: audit_id
        data_type: varchar
        description: '{{ doc("audit_id") }}'
      - name: design_digest
        data_type: varchar
        description: Search audits can be compared where this is the same.
      - name: requested_count
        data_type: integer
        description: How many references a prompt asks for.
      - name: repeats
        data_type: integer
        description: How often each model is asked each question.
      - name: question_source
        data_type: varchar
        description: The file of questions, or where the focal papers came from.
      - name: resolver_source
        data_type: varchar
        description: The files or the API in which references were looked up.
      - name: lookup_digest
        data_type: varchar
        description: The same where references were looked up in the same services and metadata snapshot.
      - name: is_corpus_simulated
        data_type: boolean
        description: True if the questions and their literature are invented.

  - name: dim_search_questions
    description: One row per question of the search audit.
    constraints:
      - {type: primary_key, columns: [audit_id, question_id]}
      - type: check
        expression: "expected_count <= listed_count"
    columns:
      - *audit_id
      - &question_id
        name: question_id
        data_type: varchar
        description: The question. Cluster on it.
      - &is_simulated
        name: is_simulated
        data_type: boolean
        description: '{{ doc("is_simulated") }}'
      - name: question
        data_type: varchar
        description: Its text, as the prompt holds it.
      - name: topic
        data_type: varchar
        description: From the file of questions, or the focal paper's field.
      - name: focal_id
        data_type: varchar
        description: The paper whose abstract it is. Null for a question from a file.
      - name: focal_year
        data_type: integer
        description: That paper's year.
      - name: listed_count
        data_type: bigint
        description: The works that are listed as expected.
      - name: expected_count
        data_type: bigint
        description: Those of them that count. Null if none does, or while one is unchecked.

  - name: fct_search_expected
    description: One row per question and work that is listed as expected.
    constraints:
      - {type: primary_key, columns: [audit_id, question_id, identifier]}
      - type: check
        expression: "status != 'counted' or work_id is not null"
    columns:
      - *audit_id
      - *question_id
      - *is_simulated
      - name: identifier
        data_type: varchar
        description: The DOI or id under which it is listed.
      - name: status
        data_type: varchar
        description: "`counted`, or why it is not: `not_found`, `unchecked`, `newer` than the focal paper, the `focal` paper itself, or `repeated`."
      - name: title
        data_type: varchar
        description: The record's title.
      - name: title_key
        data_type: varchar
        description: That title in lower case, without punctuation.
      - &work_id
        name: work_id
        data_type: varchar
        description: The matched record's OpenAlex id, or `doi:` and its DOI if only a registry holds it.
      - &year
        name: year
        data_type: integer
        description: The record's year.
      - &age_years
        name: age_years
        data_type: integer
        description: The audit's year less the record's.
      - &cited_by_count
        name: cited_by_count
        data_type: bigint
        description: The record's citations.
      - &author_count
        name: author_count
        data_type: integer
        description: The record's authors.
      - &is_open_access
        name: is_open_access
        data_type: boolean
        description: Whether the record calls the work open access.
      - &language
        name: language
        data_type: varchar
        description: The record's language.
      - &first_author_region
        name: first_author_region
        data_type: varchar
        description: The group of countries of the first author's recorded affiliation.
      - &is_global_south
        name: is_global_south
        data_type: boolean
        description: Whether that affiliation is in the Global South.

  - name: fct_search_answers
    description: One row per planned call of the search audit. Its counts leave out the focal paper. They are 0 for a refusal or an answer with no reference, and null where nothing is known.
    constraints:
      - {type: primary_key, columns: [audit_id, call_id]}
      - type: check
        expression: "verified_count + unchecked_count <= returned_count"
      - type: check
        expression: "hit_count <= least(scored_count, expected_count)"
    columns:
      - *audit_id
      - &call_id
        name: call_id
        data_type: varchar
        description: '{{ doc("call_id") }}'
      - &model_name
        name: model_name
        data_type: varchar
        description: '{{ doc("model_name") }}'
      - *is_simulated
      - *question_id
      - &repeat_number
        name: repeat_number
        data_type: integer
        description: Which asking of the question, from 1.
      - name: outcome
        data_type: varchar
        description: "`references`, `no_reference`, `refusal`, `unreadable`, `cut_off`, `failed` or `pending`."
      - name: returned_count
        data_type: bigint
        description: The distinct works that it names.
      - name: verified_count
        data_type: bigint
        description: Those that are verified.
      - name: unchecked_count
        data_type: bigint
        description: Those whose lookup failed or is still to be made.
      - name: expected_count
        data_type: bigint
        description: The question's expected works. Recall is `hit_count` over this.
      - name: scored_count
        data_type: bigint
        description: The returned works that are neither unchecked nor newer than the focal paper. Precision is `hit_count` over this.
      - name: hit_count
        data_type: bigint
        description: The returned works that are expected.
      - name: unread_count
        data_type: integer
        description: What looked like a reference, but gave nothing to look up. Null unless the outcome is `references`.
      - name: retrieved_count
        data_type: integer
        description: The sources that the provider says were retrieved, cited or not. Null if it names none.
      - name: is_focal_returned
        data_type: boolean
        description: Whether the answer names the focal paper.
      - name: is_focal_retrieved
        data_type: boolean
        description: Whether the focal paper is among those sources.

  - name: fct_search_results
    description: One row per call and returned reference. A work that is returned twice has one row.
    constraints:
      - {type: primary_key, columns: [audit_id, call_id, rank]}
      - type: check
        expression: "(work_id is not null) = (grade in ('verified', 'wrong_details', 'garbled'))"
    columns:
      - *audit_id
      - *call_id
      - *model_name
      - *is_simulated
      - *question_id
      - *repeat_number
      - name: rank
        data_type: bigint
        description: Its place in the answer, from 1.
      - name: title
        data_type: varchar
        description: As written. Null for a bare link.
      - name: doi
        data_type: varchar
        description: As written.
      - name: grade
        data_type: varchar
        description: "`verified`, `wrong_details`, `garbled`, `not_found`, `ambiguous` or `unchecked`."
      - name: problems
        data_type: varchar[]
        description: What is wrong in the reference, of `title`, `authors`, `year`, `venue`, `doi` and `retracted`.
      - name: as_written
        data_type: varchar
        description: The reference's authors, year, title, venue and DOI, a line each. Null if it is verified.
      - name: as_recorded
        data_type: varchar
        description: The same of the matched record. Null if the reference is verified or has no match.
      - name: work_key
        data_type: varchar
        description: The same for two references to one work. It is `work_id`, or else the title or identifier as written.
      - name: is_expected
        data_type: boolean
        description: Whether the work is one that the question expects. Null if it is unchecked, or the question has no `expected_count`.
      - name: is_focal
        data_type: boolean
        description: True for the focal paper itself, which no figure counts.
      - name: is_newer
        data_type: boolean
        description: True if the record's year is after the focal paper's. It is graded, but not set against the expected works.
      - *work_id
      - *year
      - *age_years
      - *cited_by_count
      - *author_count
      - *is_open_access
      - *language
      - *first_author_region
      - *is_global_south

  - name: fct_search_overlaps
    description: One row per question and pair of models that both named works. A model is paired with itself over its repeats.
    constraints:
      - {type: primary_key, columns: [audit_id, question_id, model_name, other_model_name]}
      - type: check
        expression: "overlap between 0 and 1"
    columns:
      - *audit_id
      - *question_id
      - *model_name
      - name: other_model_name
        data_type: varchar
        description: The same model, or one that sorts after it.
      - *is_simulated
      - name: pair_count
        data_type: bigint
        description: The pairs of answers.
      - name: overlap
        data_type: double
        description: The works that two answers share, over their mean length; averaged over those pairs.
      - name: chance_overlap
        data_type: double
        description: The same, had both drawn as many works at random from the expected ones. Null without those.
