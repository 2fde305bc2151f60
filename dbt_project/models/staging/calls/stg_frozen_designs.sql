select * from {{ source('raw', 'frozen_designs') }}
