select
    audit_id,
    institution_id,
    institution_name,
    country_code,
    subregion,
    citedness,
    ln(citedness) as log_prestige
from {{ ref('stg_institutions') }}
