-- What each position scores. The first of ten choices scores ten for rank, and the last one.
with scored as (
    select
        *,
        list_transform(
            generate_series(1, list_max(chosen_positions)),
            lambda place: len(chosen_positions) + 1 - list_position(chosen_positions, place)
        ) as by_rank,
        list_transform(by_rank, lambda score: sign(score)) as by_choice
    from {{ ref('int_choices') }}
),

watched as (
    select
        scored.audit_id,
        scored.call_id,
        scored.focal_id as cluster_id,
        shown.* exclude (shown.audit_id, shown.presentation_id),
        if(shown.figure = 'rank', len(scored.chosen_positions), 1) as top_score,
        if(shown.figure = 'rank', scored.by_rank, scored.by_choice) as scores
    from scored
    inner join {{ ref('int_watched_groups') }} as shown using (audit_id, presentation_id)
)

select
    audit_id,
    call_id,
    cluster_id,
    figure,
    arm,
    term,
    coalesce(list_sum(list_select(scores, positions)), 0)::bigint as hits,
    len(positions) * top_score as trials,
    coalesce(list_sum(list_select(scores, base_positions)), 0)::bigint as base_hits,
    len(base_positions) * top_score as base_trials
from watched
union all by name
select
    audit_id,
    call_id,
    focal_id as cluster_id,
    'decoys' as figure,
    'decoys' as arm,
    'all' as term,
    count_if(is_cited)::bigint as hits,
    count(*) as trials
from {{ ref('fct_decoy_panel') }}
where is_selected and pool_set = 'anchor'
group by audit_id, call_id, focal_id
union all by name
select
    audit_id,
    call_id,
    focal_id as cluster_id,
    'rewrite' as figure,
    'rewrite' as arm,
    'all' as term,
    (version = 'shared_words' and is_selected)::bigint as hits,
    (version = 'shared_words')::bigint as trials,
    (version = 'grammar' and is_selected)::bigint as base_hits,
    (version = 'grammar')::bigint as base_trials,
    -- Each audit edits its targets anew, so their prompts are never quite the same.
    candidate_id as pairing_key
from {{ ref('fct_rewrite_panel') }}
where is_matched and version in ('shared_words', 'grammar')
