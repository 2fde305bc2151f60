select * from {{ ref('stg_history') }}
