select call_id from {{ ref('fct_calls') }}
where not is_prompt_reproduced
