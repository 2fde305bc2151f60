with unnested as (
    select
        * exclude (cards),
        unnest(cards) as card,
        generate_subscripts(cards, 1)::integer as position
    from {{ ref('stg_presentations') }}
)

select
    * exclude (card),
    card['work_id'] as candidate_id,
    card['authors'] as authors,
    card['lines'] as cue_lines,
    card['cues'] as cues,
    card['institution_id'] as institution_id
from unnested
