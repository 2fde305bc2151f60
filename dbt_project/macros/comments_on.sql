{#- Puts a mart's descriptions into the database. -#}
{% macro comments_on(relation, mart) -%}
    comment on table {{ relation }} is $${{ mart.description }}$$;
    {% for each in mart.columns.values() %}
        comment on column {{ relation }}."{{ each.name }}" is $${{ each.description }}$$;
    {% endfor %}
{%- endmacro %}
