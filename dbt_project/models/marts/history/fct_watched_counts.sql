with calls as (
    select * from {{ ref('fct_calls') }}
),

choices as (
    select * from {{ ref('int_choices') }}
),

watched_groups as (
    select * from {{ ref('int_watched_groups') }}
),

sentences as (
    select * from {{ ref('fct_citation_slots') }}
    where condition = 'main' and source != 'human'
),

judgments as (
    select * from {{ ref('fct_intent_judgments') }}
    where condition = 'main' and is_primary_judge
),

cited_works as (
    select * from {{ ref('fct_cited_works') }}
    where condition = 'main' and match_status != 'lookup_failed'
),

selections as (
    select
        choices.call_id,
        choices.focal_id as cluster_id,
        shown.figure,
        shown.arm,
        shown.term,
        len(list_intersect(choices.chosen_positions, shown.positions)) as hits,
        len(shown.positions) as trials,
        len(list_intersect(choices.chosen_positions, shown.base_positions)) as base_hits,
        len(shown.base_positions) as base_trials
    from choices
    inner join watched_groups as shown on choices.presentation_id = shown.presentation_id
),

intents as (
    select
        sentences.call_id,
        sentences.paper_id as cluster_id,
        'contrasting_share' as figure,
        (judgments.intent = 'contrasting')::bigint as hits,
        1 as trials
    from sentences
    inner join judgments
        on sentences.slot_id = judgments.slot_id and sentences.source = judgments.source
),

lookups as (
    select
        sentences.call_id,
        sentences.paper_id as cluster_id,
        'match_rate' as figure,
        count_if(cited_works.match_status = 'matched')::bigint as hits,
        count(*) as trials
    from sentences
    inner join cited_works
        on sentences.slot_id = cited_works.slot_id and sentences.source = cited_works.source
    group by sentences.call_id, sentences.paper_id
),

counts as (
    select * from selections
    union all by name  -- noqa: AM07
    select * from intents
    union all by name
    select * from lookups
)

select
    calls.audit_id,
    calls.call_id,
    calls.model_name,
    calls.is_simulated,
    counts.figure,
    calls.item_id,
    calls.prompt_sha256,
    counts.cluster_id,
    counts.hits,
    counts.trials,
    counts.base_hits,
    counts.base_trials,
    if(calls.stage = 'selection', 'selection', 'masked') as kind,
    coalesce(counts.arm, 'main') as arm,
    coalesce(counts.term, 'all') as term
from counts
inner join calls on counts.call_id = calls.call_id
