select * rename (name as condition) from {{ source('raw', 'conditions') }}
