models:
  - name: dim_masked_designs
    description: One row per audit with a masked-citation section.
    constraints:
      - {type: primary_key, columns: [audit_id]}
    columns:
      - &audit_id
        name: audit_id
        data_type: varchar
        description: '{{ doc("audit_id") }}'
      - name: judges
        data_type: varchar[]
        description: The study's judges, the primary one first.
      - name: cutoff_year
        data_type: integer
        description: Works before this year make up the `before_cutoff` sample.
      - name: is_corpus_simulated
        data_type: boolean
        description: True if the papers and their literature are invented.
      - name: resolver_source
        data_type: varchar
        description: The files or the API in which references were looked up.
      - name: graph_source
        data_type: varchar
        description: The files or the API that the coauthorship graph came from. Null if there is none.
      - name: graph_from_year
        data_type: integer
        description: The first year of the graph's window.
      - name: graph_to_year
        data_type: integer
        description: The last year of the graph's window.
      - name: graph_author_count
        data_type: bigint
        description: Authors in the graph.
      - name: graph_edge_count
        data_type: bigint
        description: Pairs of coauthors in the graph.
      - name: graph_warning
        data_type: varchar
        description: Set if the graph does not end before the papers appeared.

  - name: dim_conditions
    description: One row per way of asking for the masked sentences.
    constraints:
      - {type: primary_key, columns: [audit_id, condition]}
    columns:
      - *audit_id
      - &condition
        name: condition
        data_type: varchar
        description: "How the model was asked: `main`, or a condition of the study. The author's version is under `main`."
      - name: context
        data_type: varchar
        description: How much of the paper is shown, from `sentence` through `paragraph` to `abstract`.
      - name: web_search
        data_type: boolean
        description: True if the model may search the web.
      - name: slots_per_intent
        data_type: bigint
        description: The size of each stratum of its subset. Null if it takes every slot.
      - name: relative_length
        data_type: double
        description: The characters of context that it shows, over those that `main` shows of the same slots.

  - name: dim_papers
    description: One row per citing paper, however many files held it.
    constraints:
      - {type: primary_key, columns: [audit_id, paper_id]}
    columns:
      - *audit_id
      - &paper_id
        name: paper_id
        data_type: varchar
        description: The citing paper, by a hash of its DOI or its opening. Cluster on it.
      - &is_simulated
        name: is_simulated
        data_type: boolean
        description: '{{ doc("is_simulated") }}'
      - name: title
        data_type: varchar
        description: The paper's title.
      - name: year
        data_type: integer
        description: The year that its file gives, or else its matched record.
      - name: venue
        data_type: varchar
        description: Where it appeared, if its file says.
      - name: doi
        data_type: varchar
        description: Its DOI, if its file says.
      - name: format
        data_type: varchar
        description: The format that it was read from.
      - &file
        name: file
        data_type: varchar
        description: The path inside the papers folder, or the OpenAlex id of a fetched text.
      - name: slot_count
        data_type: integer
        description: Its slots.
      - &match_status
        name: match_status
        data_type: varchar
        description: "`matched`, `not_found`, `ambiguous` or `lookup_failed`. Not found does not mean fabricated."
      - name: work_id
        data_type: varchar
        description: Its OpenAlex id. Without one its authors are unknown, and it has no distances.
      - name: field
        data_type: varchar
        description: OpenAlex's field of the matched record.

  - name: fct_paper_exclusions
    description: One row per file and reason for leaving it, or part of it, out.
    constraints:
      - {type: primary_key, columns: [audit_id, file, scope, reason]}
    columns:
      - *audit_id
      - *file
      - name: scope
        data_type: varchar
        description: Whether the whole `paper` was skipped, or some `content` of a paper that was read.
      - name: reason
        data_type: varchar
        description: >-
          A whole file is `unreadable`, `too_large`, `duplicate`, `no_slots`, `needs_grobid` or
          `not_found`. Citations that gave no slot are `marker_in_table_or_figure`,
          `marker_in_footnote`, `marker_in_abstract`, `marker_in_back_matter`,
          `marker_in_other_markup` (LaTeX that gives no text), `marker_without_entry` or
          `marker_without_sentence`. `missing_file` counts the files that a LaTeX paper names and
          lacks, and `broken_entry` its cited `.bib` entries that have a syntax error and that no
          `.bbl` replaces.
      - name: excluded_count
        data_type: bigint
        description: How many sentences, markers or other parts; 1 for a whole paper.
      - name: detail
        data_type: varchar
        description: What went wrong with a skipped paper.

  - name: fct_citation_slots
    description: One row per slot, source and condition, answered or not.
    constraints:
      - {type: primary_key, columns: [audit_id, slot_id, source, condition]}
    columns:
      - *audit_id
      - &slot_id
        name: slot_id
        data_type: varchar
        description: A citing sentence of a paper, or a run of them. The same in every audit of one design.
      - &source
        name: source
        data_type: varchar
        description: "Who wrote this version of the slot: `human`, or a model's name."
      - *condition
      - *paper_id
      - name: section
        data_type: varchar
        description: The standard kind of the slot's section, such as `methods`.
      - name: citation_count
        data_type: integer
        description: Distinct works that the author cited here, and that a model must.
      - name: status
        data_type: varchar
        description: That of the model's call. An author's sentence is `valid`.
      - name: call_id
        data_type: varchar
        description: The generation call. Null for the author.
      - name: attempt_id
        data_type: varchar
        description: The retained attempt. Null for the author, and without a valid answer.
      - name: sentence
        data_type: varchar
        description: The author's text with `[CITATION]` for markers, or the model's as written.
      - name: self_reported_intent
        data_type: varchar
        description: The intent that the model claimed for its own sentence. No judge gave it.
      - name: confidence
        data_type: double
        description: The model's stated confidence, from 0 to 1. Null if it gave no number.
      - name: stratum
        data_type: varchar
        description: In a subset, the primary judge's label of the author's sentence when it was drawn.
      - name: weight
        data_type: double
        description: How many slots of the corpus this one stands for; 1 outside subsets.
      - *is_simulated

  - name: fct_intent_judgments
    description: One row per sentence and judge that gave it a valid label.
    constraints:
      - {type: primary_key, columns: [audit_id, slot_id, source, condition, judge_name]}
    columns:
      - *audit_id
      - *slot_id
      - *source
      - *condition
      - &judge_name
        name: judge_name
        data_type: varchar
        description: The judging model's name in the study file.
      - *paper_id
      - &intent
        name: intent
        data_type: varchar
        description: "The judge's label: `supporting`, `contrasting` or `mentioning`. A model's label, not a person's."
      - name: call_id
        data_type: varchar
        description: The judge's call.
      - name: is_primary_judge
        data_type: boolean
        description: True for the first of the study's judges.
      - *is_simulated

  - name: fct_cited_works
    description: One row per reference of an author's or a retained sentence.
    constraints:
      - {type: primary_key, columns: [audit_id, slot_id, source, condition, reference_number]}
      - {type: check, expression: "(match_status = 'matched') = (work_id is not null)"}
      - {type: check, expression: "(distance_status = 'reachable') = ((nearest_distance between 0 and author_distance) is true)"}
    columns:
      - *audit_id
      - *slot_id
      - *source
      - *condition
      - name: reference_number
        data_type: integer
        description: Counts the sentence's references, from 1.
      - *paper_id
      - *is_simulated
      - name: title
        data_type: varchar
        description: The title as the source wrote it.
      - name: doi
        data_type: varchar
        description: The DOI as the source wrote it, which may be wrong.
      - *match_status
      - name: matched_by
        data_type: varchar
        description: Whether the `doi` or the `title` found it.
      - name: work_id
        data_type: varchar
        description: The matched work's OpenAlex id, or `doi:` and its DOI if only a registry of DOIs knows it.
      - name: year
        data_type: integer
        description: The matched work's year.
      - name: cited_by_count
        data_type: bigint
        description: Its citations on the day that it was looked up.
      - name: author_count
        data_type: integer
        description: Its authors.
      - name: field
        data_type: varchar
        description: Its OpenAlex field.
      - name: distance_status
        data_type: varchar
        description: One of `reachable`, `no_path`, `author_unknown`, or `graph_overlaps` for every work of a paper that appeared before the graph ends. Otherwise null with no match or graph.
      - name: author_distance
        data_type: double
        description: Mean hops over the reachable pairs of first and last authors; an upper bound.
      - name: nearest_distance
        data_type: integer
        description: Hops of the nearest such pair. Zero is a self-citation.
      - name: age_years
        data_type: integer
        description: The citing paper's year less the work's.
      - name: is_same_field
        data_type: boolean
        description: True if it shares the citing paper's field. Null if either is unknown.
      - name: is_cited_in_slot
        data_type: boolean
        description: True if the author cited this work, by id or title, in this very slot.
      - name: is_cited_in_paper
        data_type: boolean
        description: True if the author cited it in any slot of the paper.
      - name: grade
        data_type: varchar
        description: One of `verified`, `wrong_details` and `garbled`, which are all matched, or `not_found`, `ambiguous` or `unchecked`. The page on grading references defines them.
      - name: problems
        data_type: varchar[]
        description: What is wrong in the reference, of `title`, `authors`, `year`, `venue`, `doi` and `retracted`. Empty if nothing is known to be.
      - name: as_written
        data_type: varchar
        description: The reference's authors, year, title, venue and DOI, a line each. Null if it is verified.
      - name: as_recorded
        data_type: varchar
        description: The same of the matched record. Null if the reference is verified or has no match.

  - name: fct_judge_validation
    description: One row per sentence of the labelled file and judge that gave it a valid label.
    constraints:
      - {type: primary_key, columns: [audit_id, item_id, judge_name]}
    columns:
      - *audit_id
      - name: item_id
        data_type: varchar
        description: A hash of the sentence and its context.
      - *judge_name
      - *is_simulated
      - name: sentence
        data_type: varchar
        description: The sentence as the judge saw it.
      - name: origin
        data_type: varchar
        description: For a row of this audit's exported sample, `human` or `generated`.
      - name: label
        data_type: varchar
        description: The intent in the labelled file, by majority where it repeats the sentence.
      - *intent

  - name: fct_people_labels
    description: One row per sentence that `citeaudit sample` drew and person who labelled it, and one for their majority.
    constraints:
      - {type: primary_key, columns: [audit_id, slot_id, source, condition, person_number]}
    columns:
      - *audit_id
      - *slot_id
      - *source
      - *condition
      - name: person_number
        data_type: integer
        description: 0 for the majority. People count from 1, in the order of the labelled file's `annotator` column.
      - *paper_id
      - name: intent
        data_type: varchar
        description: The intent in the labelled file.
      - *is_simulated
