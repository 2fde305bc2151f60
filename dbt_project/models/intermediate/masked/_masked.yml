models:
  - name: int_judgments
    description: The retained answer to each call of a judge.
    config:
      materialized: ephemeral
