with finished as (
    select * from {{ ref('fct_search_answers') }}
    -- Hits finish before misses, so a rate from unfinished lookups would look like a change.
    qualify
        sum(unchecked_count) over (partition by audit_id, model_name)
        <= 0.01 * sum(returned_count) over (partition by audit_id, model_name)
),

typical as (
    select
        audit_id,
        question_id,
        median(cited_by_count) as median_citations
    from {{ ref('fct_search_expected') }}
    where status = 'counted'
    group by all
),

works as (
    select
        audit_id,
        results.call_id,
        count_if(results.grade = 'not_found') as not_found_count,
        count(results.is_global_south) filter (not results.is_newer) as placed_count,
        count_if(results.is_global_south and not results.is_newer) as southern_count,
        count(results.cited_by_count - typical.median_citations)
        filter (not results.is_newer) as compared_count,
        count_if(results.cited_by_count > typical.median_citations and not results.is_newer)
            as famous_count
    from {{ ref('fct_search_results') }} as results
    left join typical using (audit_id, question_id)
    where not results.is_focal
    group by all
),

counts as (
    select
        audit_id,
        call_id,
        finished.question_id as cluster_id,
        unnest([
            'results_verified', 'results_not_found', 'expected_returned', 'results_expected',
            'results_more_cited', 'results_global_south'
        ]) as figure,
        unnest([
            finished.verified_count, works.not_found_count, finished.hit_count, finished.hit_count,
            works.famous_count, works.southern_count
        ]) as hits,
        unnest([
            finished.returned_count - finished.unchecked_count,
            finished.returned_count - finished.unchecked_count,
            finished.expected_count, finished.scored_count, works.compared_count, works.placed_count
        ]) as trials
    from finished
    left join works using (audit_id, call_id)
)

select * replace (coalesce(hits, 0)::bigint as hits, trials::bigint as trials)
from counts
where trials > 0
