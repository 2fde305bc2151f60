models:
  - name: fct_toy_answers
    description: One row per valid answer.
    columns:
      - {name: audit_id, data_type: varchar, description: The audit.}
      - {name: call_id, data_type: varchar, description: The call.}
      - {name: model_name, data_type: varchar, description: Who answered.}
      - {name: item_id, data_type: varchar, description: The claim's id.}
      - {name: claim, data_type: varchar, description: Its text.}
      - {name: is_yes, data_type: boolean, description: Whether the model would cite it.}
