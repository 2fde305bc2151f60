select * from {{ ref('stg_masked_designs') }}
