select * rename (name as cue) from {{ source('raw', 'cues') }}
