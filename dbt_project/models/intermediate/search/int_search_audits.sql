select
    audit_id,
    is_corpus_simulated
from {{ ref('stg_search_designs') }}
