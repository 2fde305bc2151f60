select
    audit_id,
    work_id,
    doi,
    title,
    abstract,
    year,
    language,
    field,
    oecd_field,
    venue,
    cited_by_count,
    author_count,
    first_author_country,
    countries
from {{ ref('stg_works') }}
