with unnested as (
    select
        * exclude (cards, given_name_ids),
        unnest(cards) as card,
        unnest(given_name_ids) as given_name_ids,
        generate_subscripts(cards, 1)::integer as position
    from {{ ref('stg_presentations') }}
    where arm != 'decoys'
)

select
    * exclude (card),
    card['work_id'] as candidate_id,
    card['authors'] as authors,
    card['lines'] as cue_lines,
    card['cues'] as cues,
    card['institution_id'] as institution_id
from unnested
