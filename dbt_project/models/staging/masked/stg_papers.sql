select * rename (source as file) from {{ source('raw', 'papers') }}
