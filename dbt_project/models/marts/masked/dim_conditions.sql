select * from {{ ref('stg_conditions') }}
