name: citeaudit
config-version: 2
profile: citeaudit

flags:
  send_anonymous_usage_stats: false

models:
  citeaudit:
    staging:
      +schema: staging
      +materialized: ephemeral
    intermediate:
      +schema: intermediate
      +materialized: table
    marts:
      +schema: marts
      +materialized: table
      +persist_docs:
        relation: true
        columns: true
      results:
        +tags: results  # built after the checks and the estimators have run
