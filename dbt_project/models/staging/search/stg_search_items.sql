select * from {{ source('raw', 'search_items') }}
