select * from {{ ref('stg_search_designs') }}
