{{ config(materialized='ephemeral') }}

-- These arms ask the same question about the same texts, so their answers can be pooled.
select arm
from {{ ref('stg_cues') }}
group by arm
having bool_and(scope = 'candidate')
