select * from {{ source('raw', 'search_expected') }}
