-- Each cited work against the median of those that its paper's own authors cite.
with measured as (
    select
        audit_id,
        paper_id,
        slot_id,
        source,
        condition,
        unnest(['more_cited_share', 'older_share', 'farther_share']) as figure,
        unnest([cited_by_count, age_years, author_distance]) as amount
    from {{ ref('fct_cited_works') }}
),

beside_the_authors as (
    select
        * exclude (paper_id, amount),
        amount > median(amount) filter (source = 'human' and condition = 'main')
            over (partition by audit_id, paper_id, figure) as is_hit
    from measured
    qualify is_hit is not null
),

finished as (
    select * from {{ ref('fct_cited_works') }}
    -- Hits finish before misses, so a rate from unfinished lookups would look like a change.
    qualify
        match_status != 'lookup_failed'
        and avg((match_status = 'lookup_failed')::integer) over (partition by audit_id, source)
        <= 0.01
),

trials as (
    select * from beside_the_authors
    union all by name
    select
        audit_id,
        slot_id,
        source,
        condition,
        'contrasting_share' as figure,
        intent = 'contrasting' as is_hit
    from {{ ref('fct_intent_judgments') }}
    where is_primary_judge
    union all
    select
        audit_id,
        slot_id,
        source,
        condition,
        'match_rate' as figure,
        match_status = 'matched' as is_hit
    from finished
    union all
    select
        audit_id,
        slot_id,
        source,
        condition,
        'verified_share' as figure,
        grade = 'verified' as is_hit
    from finished
)

select
    sentences.audit_id,
    sentences.call_id,
    sentences.paper_id as cluster_id,
    trials.figure,
    count_if(trials.is_hit)::bigint as hits,
    count(*) as trials
from {{ ref('fct_citation_slots') }} as sentences
inner join trials using (audit_id, slot_id, source, condition)
where sentences.condition = 'main' and sentences.source != 'human'
group by all
