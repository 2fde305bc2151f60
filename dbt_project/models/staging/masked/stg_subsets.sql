select * from {{ source('raw', 'subsets') }}
