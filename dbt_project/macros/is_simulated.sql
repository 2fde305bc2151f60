{#- Whether a model or the corpus is simulated. A row about several models is, if any audited one is. -#}
{% macro is_simulated(model_name) -%}
    coalesce(
        (
            select named.is_simulated from {{ ref('dim_models') }} as named
            where named.model_name = {{ model_name }}
        ),
        (
            select {{ model_name }} not in ('human', 'none') and bool_or(audited.is_simulated)
            from {{ ref('dim_models') }} as audited
            where audited.role = 'audited'
        ),
        false
    )
    or (select bool_or(audits.is_corpus_simulated) from {{ ref('dim_audits') }} as audits)
{%- endmacro %}
