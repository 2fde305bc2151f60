select * from {{ source('raw', 'slots') }}
