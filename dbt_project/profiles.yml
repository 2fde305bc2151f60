citeaudit:
  target: build
  outputs:
    build:
      type: duckdb
      path: "{{ env_var('CITEAUDIT_DATABASE') }}"
      threads: 1
