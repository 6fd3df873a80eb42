{{ config(materialized='by_model') }}
with answers as (
    select
        model,
        language,
        min(name) as name,
        case when count(distinct script) = 1 then min(script) end as script,
        {{ share('sum(n_correct) filter (where not is_fact)', 'sum(n_accuracy) filter (where not is_fact)') }}
            as accuracy,
        {{ share('sum(n_same_language)', 'sum(n_language_fidelity)') }} as language_fidelity,
        {{ share('sum(n_same_genus)', 'sum(n_genus_fidelity)') }} as genus_fidelity,
        {{ share('sum(n_correct) filter (where is_fact)', 'sum(n_accuracy) filter (where is_fact)') }} as fact_accuracy,
        cast(sum(n_accuracy) filter (where not is_fact) as bigint) as n_accuracy,
        cast(sum(n_language_fidelity) filter (where not is_fact) as bigint) as n_language_fidelity,
        list(dataset order by dataset) filter (where not is_fact) as datasets
    from {{ ref('int_language_outcomes') }}
    group by model, language
),

alignment as (
    select
        model,
        language,
        max(mexa) as mexa_max,
        {{ exact_mean('mexa') }} as mexa_mean
    from {{ ref('english_alignment') }}
    group by all
),

similarity as (
    select
        model,
        language_a as language,
        median(centered_cosine) filter (where language_b = 'en' and unit = 'word') as english_word_cosine,
        median(centered_cosine) filter (where language_b = 'en' and unit = 'sentence') as english_sentence_cosine,
        max(retrieval) filter (where language_b = 'en' and unit = 'sentence') as english_retrieval
    from {{ ref('language_similarity') }}
    group by all
),

probes as (
    select
        model,
        target_language as language,
        median(accuracy) filter (where source_language = target_language) as probe_accuracy,
        median(accuracy) filter (where source_language = 'en') as english_probe_accuracy
    from {{ ref('probe_transfer') }}
    group by all
),

trees as (
    select
        model,
        input_language as language,
        median(bracket_f1) filter (where measure = 'attention_jsd') as attention_f1,
        median(bracket_f1) filter (where measure = 'hidden_cosine') as hidden_f1
    from {{ ref('tree_distances') }}
    group by all
),

distances as (
    select
        language_a as language,
        -- On a dozen features of word order, Bemba is no distance at all from English.
        min(distance) filter (where feature_set = 'syntax' and n_features >= 30) as syntax_distance,
        min(distance) filter (where feature_set = 'phonology') as phonology_distance,
        min(distance) filter (where feature_set = 'inventory') as inventory_distance,
        min(distance) filter (where feature_set = 'geography') as geography_distance,
        min(distance) filter (where feature_set = 'genealogy') as genealogy_distance
    from {{ ref('typological_distances') }}
    where language_b = 'en'
    group by all
),

measured as (
    {%- for table in [
        'answers', 'alignment', 'similarity', 'probes', 'trees', ref('tokenizer_costs'), ref('language_modeling')
    ] %}
        {% if not loop.first %}union{% endif %}
        select
            model,
            language
        from {{ table }}
    {%- endfor %}
)

select
    measured.model,
    measured.language,
    case when measured.language = languages.language then languages.name else answers.name end as name,
    languages.genus,
    languages.family,
    coalesce(costs.script, answers.script) as script,
    resources.amount,
    costs.n_tokens,
    costs.premium,
    costs.unknown_share,
    modeling.bits_per_byte,
    modeling.information_parity,
    -- noqa: disable=RF02
    alignment.* exclude (model, language),
    similarity.* exclude (model, language),
    probes.* exclude (model, language),
    trees.* exclude (model, language),
    facts.rankc as english_rankc,
    answers.* exclude (model, language, name, script),
    distances.* exclude (language)
    -- noqa: enable=RF02
from measured
-- A script that only answers have takes its language's genus and distances.
left join {{ ref('languages') }} as own on measured.language = own.language
left join {{ ref('languages') }} as languages
    on coalesce(own.language, {{ base_language('measured.language') }}) = languages.language
left join {{ ref('language_resources') }} as resources on measured.language = resources.language
left join {{ ref('tokenizer_costs') }} as costs on measured.model = costs.model and measured.language = costs.language
left join {{ ref('language_modeling') }} as modeling
    on measured.model = modeling.model and measured.language = modeling.language
{%- for table in ['answers', 'alignment', 'similarity', 'probes', 'trees'] %}
    left join {{ table }} on measured.model = {{ table }}.model and measured.language = {{ table }}.language
{%- endfor %}
left join {{ ref('fact_consistency') }} as facts
    on measured.model = facts.model and measured.language = facts.language_a and facts.language_b = 'en'
left join distances on languages.language = distances.language
order by measured.model, measured.language
