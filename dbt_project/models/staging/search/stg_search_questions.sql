select * from {{ source('raw', 'search_questions') }}
