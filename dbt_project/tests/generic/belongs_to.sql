{#- Each row has a row of `parent` in the same audit, so that no inner join drops it unseen.
    `columns` maps the row's columns to the parent's. A null refers to nothing. -#}
{% test belongs_to(model, parent, columns) %}

select * from {{ model }} as child
anti join {{ parent }} as parent on child.audit_id = parent.audit_id
    {% for own, theirs in columns.items() %}and child.{{ own }} = parent.{{ theirs }} {% endfor %}
where child.{{ columns | join(' is not null and child.') }} is not null

{% endtest %}
