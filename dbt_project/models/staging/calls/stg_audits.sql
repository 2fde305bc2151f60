select * from {{ source('raw', 'audits') }}
