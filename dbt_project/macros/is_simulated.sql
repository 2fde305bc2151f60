{#- Whether a model or the corpus is simulated. A row about several models is, if any audited one is. -#}
{% macro is_simulated(audit_id, model_name) -%}
    coalesce(
        (
            select named.is_simulated from {{ ref('dim_models') }} as named
            where named.audit_id = {{ audit_id }} and named.model_name = {{ model_name }}
        ),
        {{ model_name }} not in ('human', 'none') and {{ audit_id }} in (
            select audited.audit_id from {{ ref('dim_models') }} as audited
            where audited.role = 'audited' and audited.is_simulated
        ),
        false
    )
    or {{ audit_id }} in (
        select audits.audit_id from {{ ref('dim_audits') }} as audits where audits.is_corpus_simulated
    )
{%- endmacro %}
