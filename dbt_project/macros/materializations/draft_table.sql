{#
    A table, made in place. dbt's own `table` makes it under another name, renames it, drops a backup and lists its
    columns twice. That protects the readers of a live database, and a draft has none. A Python model that names no
    materialization gets dbt's own.
#}
{% materialization draft_table, adapter='duckdb' %}
    {%- set target = this.incorporate(type='table') -%}
    {% do drop_relation_if_exists(load_cached_relation(this)) %}
    {%- call statement('main', auto_begin=false) -%}
        create table {{ target }} as (
            {{ compiled_code }}
        )
    {%- endcall -%}
    {% do store_descriptions(target) %}
    {{ return({'relations': [target]}) }}
{% endmaterialization %}


{# Stores the descriptions of a published table and of its columns as their comments. #}
{% macro store_descriptions(relation) %}
    {%- if config.persist_relation_docs() -%}
        {%- call statement('describe', auto_begin=false) -%}
            begin;
            comment on {{ relation.type }} {{ relation }} is '{{ model.description | replace("'", "''") }}';
            {%- for name, column in model.columns.items() %}
                comment on column {{ relation }}."{{ name }}" is '{{ column.description | replace("'", "''") }}';
            {%- endfor %}
            commit;
        {%- endcall -%}
    {%- endif -%}
{% endmacro %}
