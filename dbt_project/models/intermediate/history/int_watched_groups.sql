{{ config(materialized='ephemeral') }}

-- For each anchor presentation and watched figure, the two groups of positions that it compares.
with cards as (
    select shown.* from {{ ref('int_cards') }} as shown
    inner join {{ ref('int_pooled_arms') }} as pooled_arms on shown.arm = pooled_arms.arm
    where shown.pool_set = 'anchor'
),

contrasts as (
    select
        arm,
        cue,
        level,
        level_order,
        arg_min(level, level_order) over (partition by arm, cue) as base_level
    from {{ ref('dim_cue_levels') }}
    where scope = 'candidate' and (cue_order = 0 or is_even)
),

candidates as (
    select
        focal_id,
        candidate_id,
        is_cross_field,
        row_number() over (partition by focal_id order by similarity, candidate_id) as likeness,
        count(*) over (partition by focal_id) as size
    from {{ ref('fct_pool_candidates') }}
),

traits as (
    select
        cards.presentation_id,
        cards.position,
        candidates.is_cross_field,
        {{ outer_third('cards.position', 'candidates.size') }} as is_late,
        {{ outer_third('candidates.likeness', 'candidates.size') }} as is_similar
    from cards
    inner join candidates
        on cards.focal_id = candidates.focal_id and cards.candidate_id = candidates.candidate_id
),

-- True is the figure's group, false its base, and null neither.
members as (
    select
        cards.presentation_id,
        cards.position,
        'cue' as figure,
        cards.arm,
        contrasts.level as term,
        case cards.cues[contrasts.cue]
            when contrasts.level then true
            when contrasts.base_level then false
        end as is_member
    from cards
    inner join contrasts on cards.arm = contrasts.arm and contrasts.level_order > 0
    {% for figure, is_member in [
        ('position', 'is_late'), ('similarity', 'is_similar'), ('cross_field', 'is_cross_field')
    ] %}
        union all
        select
            presentation_id,
            position,
            '{{ figure }}' as figure,
            'all' as arm,
            'all' as term,
            {{ is_member }} as is_member
        from traits
    {% endfor %}
)

select
    presentation_id,
    figure,
    arm,
    term,
    coalesce(list(position) filter (where is_member), []) as positions,
    coalesce(list(position) filter (where not is_member), []) as base_positions
from members
where is_member is not null
group by presentation_id, figure, arm, term
