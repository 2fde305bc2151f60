citeaudit:
  target: build
  outputs:
    build:
      type: duckdb
      path: "{{ var('database').path }}"  # in a mapping, since dbt would run a plain text as Jinja
      threads: 1
