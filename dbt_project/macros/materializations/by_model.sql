{#
    A view of one Parquet file for each model. The query, or the Python function, runs on one model's rows at a time, and
    only if those or the code have changed: see glottoscope/warehouse/parts.py.

    So it cannot compare models, or count across them. With `meta={'beside': 'TABLE.COLUMN'}`, it also sees the rows
    of the models that its own rows of TABLE name in COLUMN. It must `ref` that table.
#}
{% materialization by_model, adapter='duckdb', supported_languages=['sql', 'python'] %}
    {%- set target = this.incorporate(type='view') -%}
    {%- set inputs = [] -%}
    {%- for own in model.refs %}{% do inputs.append(ref(own.name).render()) %}{% endfor -%}
    {%- for own in model.sources %}{% do inputs.append(source(*own).render()) %}{% endfor -%}
    {%- set beside = model.config.meta.get('beside', '').split('.') -%}
    {% do drop_relation_if_exists(load_cached_relation(this)) %}

    {#- dbt-duckdb runs a Python job by calling `dbtObj`, `model` and `materialize`. #}
    {%- call statement('main', language='python') %}
from glottoscope.warehouse.parts import Table, build_by_model, run_sql

CODE = {{ compiled_code | tojson }}
{% if model.language == 'python' %}
{{ compiled_code }}

def compute(session, queries, function=model, dbt=dbtObj):
    return function(dbt(lambda name: session.sql(queries[name])), session)
{% else %}
def compute(session, queries):
    return run_sql(session, CODE, queries)
{% endif %}

def dbtObj(load):
    return None

def model(dbt, session):
    beside = {% if beside[0] %}({{ ref(beside[0]).render() | tojson }}, {{ beside[1] | tojson }}){% else %}None{% endif %}
    table = Table({{ this.render() | tojson }}, CODE, compute, {{ inputs | unique | list | tojson }}, beside)
    build_by_model(session, table, {{ invocation_id | tojson }})

def materialize(rows, session):
    pass
    {% endcall -%}

    {% do store_descriptions(target) %}
    {{ return({'relations': [target]}) }}
{% endmaterialization %}
