select * from {{ source('raw', 'checks') }}
