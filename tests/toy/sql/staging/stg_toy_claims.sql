select * from {{ source('raw', 'toy_claims') }}
