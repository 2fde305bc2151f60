sources:
  - name: raw
    description: One audit's records, loaded from the raw store with every answer read anew.
    tables:
      - name: audits
      - name: models
      - name: calls
      - name: attempts
      - name: selection_designs
      - name: works
      - name: institutions
      - name: exclusions
      - name: cues
      - name: presentations
      - name: pool_features
      - name: checks
      - name: alerts
      - name: estimates
