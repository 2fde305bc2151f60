select * rename (count as excluded_count) from {{ source('raw', 'exclusions') }}
