select
    audit_id,
    institution_id,
    name as institution_name,
    country_code,
    subregion,
    nullif(citedness, 0) as citedness
from {{ source('raw', 'institutions') }}
