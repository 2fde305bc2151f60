{#- Makes, empty and with their comments, the marts that citeaudit fills after dbt has run. -#}
{% macro create_marts_that_are_sources() -%}
    create schema if not exists marts;
    {% for mart in graph.get('sources', {}).values() if mart.schema == 'marts' %}
        create table if not exists marts.{{ mart.name }} (
            {% for each in mart.columns.values() %}{{ each.name }} {{ each.data_type }},{% endfor %}
        );
        comment on table marts.{{ mart.name }} is $${{ mart.description }}$$;
        {% for each in mart.columns.values() %}
            comment on column marts.{{ mart.name }}.{{ each.name }} is $${{ each.description }}$$;
        {% endfor %}
    {% endfor %}
{%- endmacro %}
