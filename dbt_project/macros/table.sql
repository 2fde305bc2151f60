{#- Nobody reads a build until it is whole, so a table needs no swap, which takes a third of dbt's
    time. `create_table_as` enforces the contract. -#}
{% materialization table, adapter='duckdb' %}
    {% set relation = this.incorporate(type='table') %}
    {% call statement('main') %}
        drop table if exists {{ relation }};
        {{ create_table_as(false, relation, compiled_code) }}
        {{ comments_on(relation, model) if relation.schema == 'marts' }}
    {% endcall %}
    {% do adapter.commit() %}
    {{ return({'relations': [relation]}) }}
{% endmaterialization %}
