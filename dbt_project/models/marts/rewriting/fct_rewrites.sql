select
    rewrites.audit_id,
    rewrites.focal_id,
    rewrites.candidate_id,
    rewrites.version,
    {{ is_simulated('attempts.model_name') }} as is_simulated,
    rewrites.direction,
    rewrites.source_selection_rate,
    rewrites.abstract,
    rewrites.attempt_id,
    rewrites.words_asked,
    rewrites.words_changed,
    rewrites.shared_before,
    rewrites.shared_after,
    rewrites.length_ratio,
    rewrites.meaning,
    rewrites.exclusion_reason,
    count(rewrites.exclusion_reason) over (partition by rewrites.focal_id) = 0 as is_shown
from {{ source('raw', 'rewrites') }} as rewrites
left join {{ ref('fct_attempts') }} as attempts on rewrites.attempt_id = attempts.attempt_id
