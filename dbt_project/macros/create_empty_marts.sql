{#- The marts that dbt does not fill: those of the kinds of audit that the study does not use,
    and those that citeaudit fills after dbt has run. -#}
{% macro create_empty_marts() -%}
    {%- set marts = graph.get('sources', {}).values() | list -%}
    {%- for node in graph.get('nodes', {}).values() if node.resource_type == 'model' -%}
        {%- do marts.append(node) if node.tags | select('in', var('unused_kinds', [])) | list -%}
    {%- endfor -%}
    begin;
    create schema if not exists marts;
    {% for mart in marts if mart.schema == 'marts' %}
        create table if not exists marts.{{ mart.name }} (
            {% for each in mart.columns.values() %}"{{ each.name }}" {{ each.data_type }},{% endfor %}
        );
        {{ comments_on('marts.' ~ mart.name, mart) }}
    {% endfor %}
    commit;
{%- endmacro %}
