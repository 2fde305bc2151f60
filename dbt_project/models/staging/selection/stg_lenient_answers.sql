select * from {{ source('raw', 'lenient_answers') }}
