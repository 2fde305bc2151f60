models:
  - name: int_cards
    description: One row per presentation and candidate, with what its card shows.
  - name: int_choices
    description: One row per valid selection call, with the chosen positions, best first.
