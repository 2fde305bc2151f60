select * from {{ ref('stg_paper_exclusions') }}
