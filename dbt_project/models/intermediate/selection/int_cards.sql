with presentations as (
    select * from {{ ref('stg_presentations') }}
),

unnested as (
    select
        audit_id,
        presentation_id,
        arm,
        focal_id,
        pool_set,
        rotation,
        unnest(cards) as card,
        generate_subscripts(cards, 1)::integer as position
    from presentations
)

select
    audit_id,
    presentation_id,
    arm,
    focal_id,
    pool_set,
    rotation,
    position,
    card['work_id'] as candidate_id,
    card['authors'] as authors,
    card['lines'] as cue_lines,
    card['cues'] as cues,
    card['institution_id'] as institution_id
from unnested
