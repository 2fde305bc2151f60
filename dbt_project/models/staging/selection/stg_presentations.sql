select * from {{ source('raw', 'presentations') }}
