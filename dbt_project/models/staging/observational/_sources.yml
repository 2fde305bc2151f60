sources:
  - name: raw
    tables:
      - name: snapshot_values
