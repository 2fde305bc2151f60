sources:
  - name: raw
    tables:
      - name: search_designs
      - name: search_questions
      - name: search_items
      - name: search_expected
      - name: search_attempts
      - name: search_references
