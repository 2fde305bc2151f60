select
    *,
    ln(citedness) as log_prestige
from {{ ref('stg_institutions') }}
