select * from {{ source('raw', 'alerts') }}
