select * from {{ source('raw', 'rewrites') }}
