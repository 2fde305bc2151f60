sources:
  - name: raw
    tables:
      - name: selection_designs
      - name: works
      - name: institutions
      - name: exclusions
      - name: cues
      - name: presentations
      - name: pool_features
      - name: snapshot_values
      - name: rewrites
      - name: lenient_answers

models:
  - name: stg_presentations
    data_tests:
      - belongs_to:
          arguments: {parent: ref('stg_works'), columns: {focal_id: work_id}}
      - accepted_values:
          arguments: {column_name: pool_set, values: [anchor, fresh]}
  - name: stg_cues
    data_tests:
      - accepted_values:
          arguments: {column_name: scope, values: [candidate, prompt, target]}
