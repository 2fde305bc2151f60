select
    audit_id,
    call_id,
    'yes_share' as figure,
    item_id as cluster_id,
    is_yes::bigint as hits,
    1::bigint as trials
from {{ ref('fct_toy_answers') }}
