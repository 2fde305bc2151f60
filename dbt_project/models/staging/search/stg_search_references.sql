select * from {{ source('raw', 'search_references') }}
