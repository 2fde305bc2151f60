{#- True in the last third of `size` places, false in the first, and null between them. -#}
{% macro outer_third(place, size) -%}
    case
        when 3 * {{ place }} <= {{ size }} then false
        when 3 * ({{ place }} - 1) >= 2 * {{ size }} then true
    end
{%- endmacro %}
