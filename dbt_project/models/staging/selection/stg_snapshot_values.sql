select * from {{ source('raw', 'snapshot_values') }}
