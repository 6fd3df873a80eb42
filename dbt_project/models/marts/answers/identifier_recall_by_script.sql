{{ config(materialized='by_model') }}
-- The study's own prompts are never read for this: they can hold English instructions.
with asked as (
    select
        model,
        dataset,
        language,
        prompt_script as script,
        identifier,
        bool_or(has_label_for_prompt) as has_label
    from {{ ref('stg_answers') }}
    where identifier is not null
    group by all
),

measured as (
    select
        identifier,
        list(distinct script) as scripts
    from {{ source('raw', 'identifier_reference') }}
    group by all
),

recalls as (
    select
        asked.*,
        -- Having a label proves little: cld2 has one for Scots, and takes Scots for English. So an identifier that has
        -- been measured is trusted without reference text only in a script that none of that text is in.
        asked.has_label and (
            measured.identifier is null or coalesce(not list_contains(measured.scripts, asked.script), false)
        ) as is_trusted,
        coalesce(
            asked.script = 'Latn' and languages.genus in ('Germanic', 'Creoles and Pidgins'), false
        ) as may_look_english,
        cast(coalesce(sum(reference.n_sentences), 0) as bigint) as n_sentences,
        weighted_avg(
            cast(coalesce(reference.is_answer and matches.is_same_language, false) as integer), reference.n_sentences
        ) as language_recall,
        weighted_avg(cast(coalesce(found.genus = languages.genus, false) as integer), reference.n_sentences)
            as genus_recall,
        weighted_avg(cast(reference.is_answer and reference.candidates = ['en'] as integer), reference.n_sentences)
            as english_share
    from asked
    left join measured on asked.identifier = measured.identifier
    left join {{ source('raw', 'identifier_reference') }} as reference
        on
            asked.identifier = reference.identifier
            and asked.language = reference.language
            and coalesce(asked.script = reference.script, true)
    left join {{ ref('int_language_matches') }} as matches
        on
            asked.model = matches.model
            and asked.dataset = matches.dataset
            and asked.language = matches.language
            and reference.candidates[1] = matches.found_language
    left join {{ ref('int_candidate_genera') }} as found
        on asked.model = found.model and reference.candidates = found.candidate_languages
    left join {{ ref('int_genera') }} as languages on asked.language = languages.language
    group by all
)

select
    model,
    dataset,
    language,
    script,
    identifier,
    n_sentences,
    language_recall,
    genus_recall,
    coalesce(language_recall >= {{ var('min_identifier_recall') }}, is_trusted) as is_language_recognised,
    coalesce(genus_recall >= {{ var('min_identifier_recall') }}, is_trusted) as is_genus_recognised,
    language != 'en' and coalesce(
        english_share > 1 - {{ var('min_identifier_recall') }}, may_look_english and not is_trusted
    ) as is_taken_for_english
from recalls
order by all
