select
    * exclude (levels),
    unnest(levels) as level,
    (generate_subscripts(levels, 1) - 1)::integer as level_order
from {{ ref('stg_cues') }}
