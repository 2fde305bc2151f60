select * from {{ ref('stg_exclusions') }}
