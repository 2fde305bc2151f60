select * from {{ source('raw', 'estimates') }}
