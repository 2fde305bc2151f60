select
    audit_id,
    judges,
    cutoff_year,
    is_simulated as is_corpus_simulated,
    resolver_source,
    graph_source,
    graph_from_year,
    graph_to_year,
    graph_author_count,
    graph_edge_count,
    graph_warning
from {{ source('raw', 'masked_designs') }}
