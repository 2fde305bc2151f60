select * rename (is_simulated as is_corpus_simulated) from {{ source('raw', 'masked_designs') }}
