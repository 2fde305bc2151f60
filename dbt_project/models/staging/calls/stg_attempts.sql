select * from {{ source('raw', 'attempts') }}
