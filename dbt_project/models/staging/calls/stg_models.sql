select * rename (name as model_name) from {{ source('raw', 'models') }}
