select * from {{ ref('stg_works') }}
