{#- The rows of `int_KIND_PART`, from each kind of audit that has such a model, with its name. -#}
{% macro union_kinds(part) -%}
    {%- for kind, parts in var('kinds').items() if part in parts %}
        select *, '{{ kind }}' as kind from {{ ref('int_' ~ kind ~ '_' ~ part) }}
        {{ 'union all by name' if not loop.last }}
    {%- endfor %}
{%- endmacro %}
