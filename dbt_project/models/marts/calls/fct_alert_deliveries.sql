-- Alerts go out after an audit is built, so publishing fills this table from the outbox.
select
    null::varchar as audit_id,
    null::varchar as alert_id,
    null::varchar as target_id,
    null::varchar as service,
    null::varchar as kind,
    null::varchar as model_name,
    null::varchar as message,
    null::integer as tries,
    null::timestamp as sent_at
where false
