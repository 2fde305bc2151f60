with votes as (
    select
        audit_id,
        presentation_id,
        arm,
        focal_id,
        pool_set,
        count(*) as model_count,
        bool_or(is_simulated) as is_simulated,
        list_sort(flatten(list(chosen_positions))) as positions,
        list_reverse_sort(map_values(list_histogram(positions))) as vote_counts
    from {{ ref('int_choices') }}
    where is_matched and is_pooled
    group by audit_id, presentation_id, arm, focal_id, pool_set
    having count(*) > 1
)

select
    votes.* exclude (votes.positions, votes.vote_counts),
    works.oecd_field,
    1 - len(votes.vote_counts) / audits.pool_size as unselected_share,
    list_sum(list_slice(votes.vote_counts, 1, audits.choose)) / len(votes.positions) as top_share,
    -- list_entropy is in bits.
    pow(2, list_entropy(votes.positions)) as effective_number
from votes
inner join {{ ref('dim_audits') }} as audits using (audit_id)
inner join {{ ref('dim_works') }} as works
    on votes.audit_id = works.audit_id and votes.focal_id = works.work_id
