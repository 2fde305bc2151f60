-- Each version of a slot, with the id under which it was judged and its references looked up.
select
    *,
    if(source = 'human', slot_id, attempt_id) as filling_id
from {{ ref('fct_citation_slots') }}
