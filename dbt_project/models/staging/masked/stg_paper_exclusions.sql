select * rename (source as file, count as excluded_count)
from {{ source('raw', 'paper_exclusions') }}
