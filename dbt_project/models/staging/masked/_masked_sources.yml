sources:
  - name: raw
    tables:
      - name: masked_designs
      - name: conditions
      - name: subsets
      - name: papers
      - name: paper_exclusions
      - name: slots
      - name: cited_works
      - name: labels
