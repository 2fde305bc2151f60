sources:
  - name: raw
    tables:
      - name: masked_designs
      - name: conditions
      - name: subsets
      - name: papers
      - name: paper_exclusions
      - name: slots
      - name: cited_works
      - name: labels
      - name: people_labels

models:
  - name: stg_slots
    data_tests:
      - belongs_to:
          arguments: {parent: ref('stg_papers'), columns: {paper_id: paper_id}}
  - name: stg_subsets
    data_tests:
      - belongs_to:
          arguments: {parent: ref('stg_slots'), columns: {slot_id: slot_id}}
  - name: stg_cited_works
    data_tests:
      - accepted_values:
          arguments:
            column_name: match_status
            values: [matched, not_found, ambiguous, lookup_failed]
      - accepted_values:
          arguments:
            column_name: grade
            values: [verified, wrong_details, garbled, not_found, ambiguous, unchecked]
