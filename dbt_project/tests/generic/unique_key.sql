{#- The columns identify a row, and none of them is null. -#}
{% test unique_key(model, columns) %}

{{ broken_keys(model, columns) }}

{% endtest %}
