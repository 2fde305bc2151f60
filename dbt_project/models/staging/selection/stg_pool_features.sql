select * from {{ source('raw', 'pool_features') }}
