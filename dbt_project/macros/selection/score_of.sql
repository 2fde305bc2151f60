{#- What a call's choices give to a group of positions: one each, or with `top_score` their rank. -#}
{% macro score_of(positions) -%}
    coalesce(list_sum(list_transform(
        list_intersect({{ positions }}, last_first),
        lambda place: least(list_position(last_first, place), top_score)
    )), 0)::bigint
{%- endmacro %}
