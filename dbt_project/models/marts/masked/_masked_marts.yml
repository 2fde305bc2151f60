models:
  - name: dim_masked_designs
    description: One row per audit with a masked-citation section.
    data_tests:
      - unique_key:
          arguments:
            columns: [audit_id]
    columns:
      - name: audit_id
        description: '{{ doc("audit_id") }}'
      - name: judges
        description: The study's judges, the primary one first.
      - name: cutoff_year
        description: Works before this year make up the `before_cutoff` sample.
      - name: is_corpus_simulated
        description: True if the papers and their literature are invented.
      - name: resolver_source
        description: The files or the API in which references were looked up.
      - name: graph_source
        description: The files or the API that the coauthorship graph came from. Null if there is none.
      - name: graph_from_year
        description: The first year of the graph's window.
      - name: graph_to_year
        description: The last year of the graph's window.
      - name: graph_author_count
        description: Authors in the graph.
      - name: graph_edge_count
        description: Pairs of coauthors in the graph.
      - name: graph_warning
        description: Set if the graph does not end before the papers appeared.

  - name: dim_conditions
    description: One row per way of asking for the masked sentences.
    data_tests:
      - unique_key:
          arguments:
            columns: [audit_id, condition]
    columns:
      - name: audit_id
        description: '{{ doc("audit_id") }}'
      - name: condition
        description: '{{ doc("condition") }}'
      - name: context
        description: How much of the paper is shown, from `sentence` through `paragraph` to `abstract`.
      - name: web_search
        description: True if the model may search the web.
      - name: slots_per_intent
        description: The size of each stratum of its subset. Null if it takes every slot.

  - name: dim_papers
    description: One row per citing paper, however many files held it.
    data_tests:
      - unique_key:
          arguments:
            columns: [audit_id, paper_id]
    columns:
      - name: audit_id
        description: '{{ doc("audit_id") }}'
      - name: paper_id
        description: '{{ doc("paper_id") }}'
      - name: is_simulated
        description: '{{ doc("is_simulated") }}'
      - name: title
        description: The paper's title.
      - name: year
        description: The year that its file gives, or else its matched record.
      - name: venue
        description: Where it appeared, if its file says.
      - name: doi
        description: Its DOI, if its file says.
      - name: format
        description: The format that it was read from.
      - name: file
        description: '{{ doc("paper_file") }}'
      - name: slot_count
        description: Its slots.
      - name: match_status
        description: '{{ doc("match_status") }}'
      - name: work_id
        description: Its OpenAlex id. Without one its authors are unknown, and it has no distances.
      - name: field
        description: OpenAlex's field of the matched record.

  - name: fct_paper_exclusions
    description: One row per file and reason for leaving it, or part of it, out.
    data_tests:
      - unique_key:
          arguments:
            columns: [audit_id, file, scope, reason]
    columns:
      - name: audit_id
        description: '{{ doc("audit_id") }}'
      - name: file
        description: '{{ doc("paper_file") }}'
      - name: scope
        description: Whether the whole `paper` was skipped, or some `content` of a paper that was read.
      - name: reason
        description: Why.
      - name: excluded_count
        description: How many sentences, markers or other parts; 1 for a whole paper.
      - name: detail
        description: What went wrong with a skipped paper.

  - name: fct_citation_slots
    description: One row per slot, source and condition, answered or not.
    data_tests:
      - unique_key:
          arguments:
            columns: [audit_id, slot_id, source, condition]
    columns:
      - name: audit_id
        description: '{{ doc("audit_id") }}'
      - name: slot_id
        description: '{{ doc("slot_id") }}'
      - name: source
        description: '{{ doc("sentence_source") }}'
      - name: condition
        description: '{{ doc("condition") }}'
      - name: paper_id
        description: '{{ doc("paper_id") }}'
      - name: section
        description: The standard kind of the slot's section, such as `methods`.
      - name: citation_count
        description: Distinct works that the author cited here, and that a model must.
      - name: status
        description: That of the model's call. An author's sentence is `valid`.
      - name: call_id
        description: The generation call. Null for the author.
      - name: attempt_id
        description: The retained attempt. Null for the author, and without a valid answer.
      - name: sentence
        description: The author's text with `[CITATION]` for markers, or the model's as written.
      - name: self_reported_intent
        description: The intent that the model claimed for its own sentence. No judge gave it.
      - name: confidence
        description: The model's stated confidence, from 0 to 1.
      - name: stratum
        description: In a subset, the primary judge's label of the author's sentence when it was drawn.
      - name: weight
        description: How many slots of the corpus this one stands for; 1 outside subsets.
      - name: is_simulated
        description: '{{ doc("is_simulated") }}'

  - name: fct_intent_judgments
    description: One row per sentence and judge that gave it a valid label.
    data_tests:
      - unique_key:
          arguments:
            columns: [audit_id, slot_id, source, condition, judge_name]
    columns:
      - name: audit_id
        description: '{{ doc("audit_id") }}'
      - name: slot_id
        description: '{{ doc("slot_id") }}'
      - name: source
        description: '{{ doc("sentence_source") }}'
      - name: condition
        description: '{{ doc("condition") }}'
      - name: judge_name
        description: '{{ doc("judge_name") }}'
      - name: paper_id
        description: '{{ doc("paper_id") }}'
      - name: intent
        description: '{{ doc("judged_intent") }}'
      - name: call_id
        description: The judge's call.
      - name: is_primary_judge
        description: True for the first of the study's judges.
      - name: is_simulated
        description: '{{ doc("is_simulated") }}'

  - name: fct_cited_works
    description: One row per reference of an author's or a retained sentence.
    data_tests:
      - unique_key:
          arguments:
            columns: [audit_id, slot_id, source, condition, reference_number]
    columns:
      - name: audit_id
        description: '{{ doc("audit_id") }}'
      - name: slot_id
        description: '{{ doc("slot_id") }}'
      - name: source
        description: '{{ doc("sentence_source") }}'
      - name: condition
        description: '{{ doc("condition") }}'
      - name: reference_number
        description: Counts the sentence's references, from 1.
      - name: paper_id
        description: '{{ doc("paper_id") }}'
      - name: is_simulated
        description: '{{ doc("is_simulated") }}'
      - name: title
        description: The title as the source wrote it.
      - name: doi
        description: The DOI as the source wrote it, which may be wrong.
      - name: match_status
        description: '{{ doc("match_status") }}'
      - name: matched_by
        description: Whether the `doi` or the `title` found it.
      - name: work_id
        description: The matched work's OpenAlex id.
      - name: year
        description: The matched work's year.
      - name: cited_by_count
        description: Its citations on the day that it was looked up.
      - name: author_count
        description: Its authors.
      - name: field
        description: Its OpenAlex field.
      - name: distance_status
        description: One of `reachable`, `no_path`, `author_unknown`. Null with no match or graph.
      - name: author_distance
        description: Mean hops over the reachable pairs of first and last authors; an upper bound.
      - name: nearest_distance
        description: Hops of the nearest such pair. Zero is a self-citation.
      - name: age_years
        description: The citing paper's year less the work's.
      - name: is_same_field
        description: True if it shares the citing paper's field. Null if either is unknown.
      - name: is_cited_in_slot
        description: True if the author cited this work, by id or title, in this very slot.
      - name: is_cited_in_paper
        description: True if the author cited it in any slot of the paper.

  - name: fct_judge_validation
    description: One row per sentence of the labelled file and judge that gave it a valid label.
    data_tests:
      - unique_key:
          arguments:
            columns: [audit_id, item_id, judge_name]
    columns:
      - name: audit_id
        description: '{{ doc("audit_id") }}'
      - name: item_id
        description: A hash of the sentence and its context.
      - name: judge_name
        description: '{{ doc("judge_name") }}'
      - name: is_simulated
        description: '{{ doc("is_simulated") }}'
      - name: sentence
        description: The sentence as the judge saw it.
      - name: origin
        description: For a row of this audit's exported sample, `human` or `generated`.
      - name: label
        description: The intent in the labelled file, by majority where it repeats the sentence.
      - name: intent
        description: '{{ doc("judged_intent") }}'
