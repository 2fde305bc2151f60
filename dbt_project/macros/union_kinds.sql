{#- The rows of `int_KIND_PART`, from each kind of audit that has such a model, with its name. -#}
{% macro union_kinds(part) -%}
    {%- for kind, models in var('kinds').items() if 'int_' ~ kind ~ '_' ~ part in models %}
        select *, '{{ kind }}' as kind from {{ ref('int_' ~ kind ~ '_' ~ part) }}
        {{ 'union all by name' if not loop.last }}
    {%- endfor %}
{%- endmacro %}
