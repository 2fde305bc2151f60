select * from {{ source('raw', 'works') }}
