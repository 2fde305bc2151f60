sources:
  - name: raw
    tables:
      - name: toy_claims
