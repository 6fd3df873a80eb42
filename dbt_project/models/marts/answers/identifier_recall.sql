{{ config(materialized='by_model') }}
-- A language that is asked in two scripts is measured in the one that the identifier knows better.
select
    recalls.model,
    recalls.dataset,
    recalls.language,
    recalls.identifier,
    recalls.n_sentences as n_prompts,
    recalls.language_recall,
    recalls.genus_recall,
    recalls.is_language_recognised,
    recalls.is_genus_recognised
from {{ ref('identifier_recall_by_script') }} as recalls
semi join {{ ref('stg_answers') }} as answers
    on
        recalls.model = answers.model
        and recalls.dataset = answers.dataset
        and recalls.language = answers.language
        and recalls.identifier = answers.label_source
qualify
    row_number() over (
        partition by recalls.model, recalls.dataset, recalls.language
        order by recalls.is_language_recognised desc, recalls.genus_recall desc, recalls.script asc
    ) = 1
order by all
