select * from {{ source('raw', 'people_labels') }}
