select * from {{ source('raw', 'search_attempts') }}
