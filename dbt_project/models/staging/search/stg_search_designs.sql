select * rename (is_simulated as is_corpus_simulated) from {{ source('raw', 'search_designs') }}
