select * replace (nullif(title_key, '') as title_key, nearest_distance::integer as nearest_distance)
from {{ source('raw', 'cited_works') }}
