select shown.presentation_id
from {{ ref('fct_presented_candidates') }} as shown
inner join {{ ref('dim_audits') }} as audits using (audit_id)
group by shown.audit_id, shown.presentation_id, audits.pool_size
having count(*) != audits.pool_size
