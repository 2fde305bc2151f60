citeaudit:
  target: build
  outputs:
    build:
      type: duckdb
      path: "{{ env_var('CITEAUDIT_DATABASE') }}"
      keep_open: false  # Python takes its turn at the file between dbt's
      threads: 1
