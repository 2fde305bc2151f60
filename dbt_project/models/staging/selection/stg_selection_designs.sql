select
    audit_id,
    design,
    pool_size,
    choose,
    taken_on as snapshot_taken_on,
    source as corpus_source,
    is_simulated as is_corpus_simulated,
    warnings as corpus_warnings
from {{ source('raw', 'selection_designs') }}
