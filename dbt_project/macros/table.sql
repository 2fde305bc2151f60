{#- Nobody reads a build until it is whole, so a table needs no swap, which takes a third of dbt's
    time. `create_table_as` enforces the contract, but for its key: an index on that would take as
    long to fill as the table, so a query checks it. -#}
{% materialization table, adapter='duckdb' %}
    {% set relation = this.incorporate(type='table') %}
    {% set keys = model.constraints | selectattr('type', 'eq', 'primary_key') | list %}
    {% do model.update(constraints=model.constraints | reject('in', keys) | list) %}
    {% call statement('main') %}
        drop table if exists {{ relation }};
        {{ create_table_as(false, relation, compiled_code) }}
        {% for key in keys %}
            select error('The primary key has a duplicate or a null.')
            from ({{ broken_keys(relation, key.columns) }});
        {% endfor %}
        {{ comments_on(relation, model) if relation.schema == 'marts' }}
    {% endcall %}
    {% do adapter.commit() %}
    {{ return({'relations': [relation]}) }}
{% endmaterialization %}
