select
    papers.audit_id,
    papers.paper_id,
    designs.is_corpus_simulated as is_simulated,
    papers.title,
    papers.year,
    papers.venue,
    papers.doi,
    papers.format,
    papers.source as file,  -- noqa: RF04
    papers.slot_count,
    papers.match_status,
    papers.work_id,
    papers.field
from {{ source('raw', 'papers') }} as papers
inner join {{ ref('dim_masked_designs') }} as designs on papers.audit_id = designs.audit_id
