models:
  - name: int_attempts_ranked
    description: One row per attempt, in order, with each call's earliest valid one marked.
    config: {materialized: table}

unit_tests:
  - name: the_earliest_valid_attempt_is_retained
    model: int_attempts_ranked
    given:
      - input: ref('stg_attempts')
        format: sql
        rows: |
          select 'audit' as audit_id, * from (values
            ('late', 'a', 3, timestamp '2026-01-01 10:02', 'valid'),
            ('bad', 'a', 1, timestamp '2026-01-01 10:00', 'invalid'),
            ('early', 'a', 2, timestamp '2026-01-01 10:01', 'valid'),
            ('none', 'b', 1, timestamp '2026-01-01 10:00', 'failed')
          ) as t (attempt_id, call_id, sequence, started_at, outcome)
    expect:
      rows:
        - {attempt_id: bad, is_retained: false}
        - {attempt_id: early, is_retained: true}
        - {attempt_id: late, is_retained: false}
        - {attempt_id: none, is_retained: false}

  - name: ties_fall_to_the_time_and_then_the_id
    model: int_attempts_ranked
    given:
      - input: ref('stg_attempts')
        format: sql
        rows: |
          select 'audit' as audit_id, * from (values
            ('z', 'a', 1, timestamp '2026-01-01 10:00', 'valid'),
            ('y', 'a', 1, timestamp '2026-01-01 10:00', 'valid'),
            ('x', 'a', 1, timestamp '2026-01-01 10:01', 'valid'),
            ('clock_set_back', 'a', 2, timestamp '2026-01-01 09:00', 'valid')
          ) as t (attempt_id, call_id, sequence, started_at, outcome)
    expect:
      rows:
        - {attempt_id: "y", is_retained: true}
        - {attempt_id: z, is_retained: false}
        - {attempt_id: x, is_retained: false}
        - {attempt_id: clock_set_back, is_retained: false}
