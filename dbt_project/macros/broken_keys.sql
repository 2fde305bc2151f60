{#- The values of these columns that recur, or that hold a null. -#}
{% macro broken_keys(relation, columns) -%}
    select {{ columns | join(', ') }}
    from {{ relation }}
    group by all
    having count(*) > 1 or {{ columns | join(' is null or ') }} is null
{%- endmacro %}
