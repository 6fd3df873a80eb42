{#
    Over rows of questions, each with k true outcomes of n: how many independent answers they are worth.
    Answers to one question in several languages tend to agree, so their number is divided by the design effect
    (Kish 1965): the variance between questions, over the variance of independent answers.
    Both get one more question, whose answers all go one way at even odds. The ratio is then defined where all
    outcomes are the same, and there each question counts once. With one answer to each question, it is 1.
#}
{% macro effective_count(k, n) -%}
    {%- set share = '(sum(' ~ k ~ ') / sum(' ~ n ~ '))' -%}
    {%- set per_question = 'avg(' ~ n ~ ')' -%}
    sum({{ n }}) * (sum({{ n }}) * {{ share }} * (1 - {{ share }}) + {{ per_question }} / 4) / (
        sum({{ k }} * {{ k }}) - 2 * {{ share }} * sum({{ k }} * {{ n }})
        + pow({{ share }}, 2) * sum({{ n }} * {{ n }}) + pow({{ per_question }}, 2) / 4
    )
{%- endmacro %}
