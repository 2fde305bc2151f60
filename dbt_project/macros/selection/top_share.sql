{#- How far a candidate is in its pool's top `choose` by a score. Ties at the cut share places. -#}
{% macro top_share(score, choose) -%}
    case
        when {{ score }} is not null then least(1, greatest(
            0,
            ({{ choose }} + 1 - rank() over (partition by audit_id, focal_id order by {{ score }} desc))
            / count(*) over (partition by audit_id, focal_id, {{ score }})
        ))
    end
{%- endmacro %}
