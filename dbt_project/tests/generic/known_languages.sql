{# Every value of `columns` is null or a row of `languages`. #}
{% test known_languages(model, columns) %}
    select used.language
    from (select distinct unnest([{{ columns | join(', ') }}]) as language from {{ model }}) as used
    anti join {{ ref('languages') }} as known on used.language = known.language
    where used.language is not null
{% endtest %}
