name: citeaudit
config-version: 2
profile: citeaudit

on-run-start: "{{ create_empty_marts() }}"

# The models tagged `results` are built after the checks and the estimators have run.
models:
  citeaudit:
    +materialized: ephemeral
    staging:
      results:
        +tags: results
    intermediate:
      +schema: intermediate
    marts:
      +schema: marts
      +materialized: table
      +contract:
        enforced: true
      results:
        +tags: results
