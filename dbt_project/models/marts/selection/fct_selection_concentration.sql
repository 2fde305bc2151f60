with choices as (
    select * from {{ ref('int_choices') }}
),

audits as (
    select * from {{ ref('dim_audits') }}
),

works as (
    select * from {{ ref('dim_works') }}
),

picks as (
    select
        audit_id,
        presentation_id,
        arm,
        focal_id,
        pool_set,
        count(*) as model_count,
        bool_or(is_simulated) as is_simulated,
        list_sort(flatten(list(chosen_positions))) as positions
    from choices
    where is_matched
    group by audit_id, presentation_id, arm, focal_id, pool_set
    having count(*) > 1
),

votes as (
    select
        *,
        list_reverse_sort(map_values(list_histogram(positions))) as vote_counts
    from picks
)

select
    votes.audit_id,
    votes.presentation_id,
    votes.arm,
    votes.focal_id,
    votes.pool_set,
    works.oecd_field,
    votes.is_simulated,
    votes.model_count,
    1 - len(votes.vote_counts) / audits.pool_size as unselected_share,
    list_sum(list_slice(votes.vote_counts, 1, audits.choose)) / len(votes.positions) as top_share,
    -- list_entropy is in bits.
    pow(2, list_entropy(votes.positions)) as effective_number
from votes
inner join audits on votes.audit_id = audits.audit_id
inner join works on votes.focal_id = works.work_id
