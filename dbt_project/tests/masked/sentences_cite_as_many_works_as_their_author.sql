-- A sentence without a valid answer cites none.
select slots.slot_id
from {{ ref('fct_citation_slots') }} as slots
left join {{ ref('fct_cited_works') }} as works using (audit_id, slot_id, source, condition)
group by
    slots.audit_id, slots.slot_id, slots.source, slots.condition, slots.status, slots.citation_count
having count(works.reference_number) != if(slots.status = 'valid', slots.citation_count, 0)
