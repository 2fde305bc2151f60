sources:
  - name: raw
    description: Each audit's records, loaded from the raw store with every answer read anew.
    tables:
      - name: audits
      - name: frozen_designs
      - name: models
      - name: calls
      - name: attempts
      - name: sources
      - name: checks
      - name: alerts
      - name: estimates
      - name: history

models:
  - name: stg_models
    data_tests:
      - belongs_to:
          arguments: {parent: ref('stg_audits'), columns: {audit_id: audit_id}}
      - accepted_values:
          arguments: {column_name: role, values: [audited, judge, rewriter, checker]}
  - name: stg_calls
    data_tests:
      - belongs_to:
          arguments: {parent: ref('stg_models'), columns: {model_name: model_name}}
  - name: stg_attempts
    data_tests:
      - belongs_to:
          arguments: {parent: ref('stg_calls'), columns: {call_id: call_id}}
      - accepted_values:
          arguments: {column_name: outcome, values: [valid, invalid, failed]}
