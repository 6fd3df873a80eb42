-- What each answer counts as. Null means that it counts for nothing: it has no label or verdict, or the
-- identifier cannot recognise the language that was asked for.
with checked as (
    select
        responses.model,
        responses.dataset,
        responses.prompt_code,
        responses.question_id,
        responses.language,
        responses.prompt_genus as genus,
        responses.response_language,
        responses.response_genus,
        responses.is_correct,
        matches.is_same_language,
        matches.is_same_genus as is_in_genus,
        matches.is_same_family,
        responses.label_source is not null as is_labelled,
        is_labelled and (not responses.is_prompt_checked or recall.is_language_recognised) as counts_for_language,
        is_labelled and (not responses.is_prompt_checked or recall.is_genus_recognised) as counts_for_genus
    from {{ ref('responses') }} as responses
    inner join {{ ref('int_language_matches') }} as matches
        on
            responses.model = matches.model
            and responses.dataset = matches.dataset
            and responses.language = matches.language
            and responses.response_language is not distinct from matches.found_language
    left join {{ ref('identifier_recall') }} as recall
        on
            responses.model = recall.model
            and responses.dataset = recall.dataset
            and responses.language = recall.language
)

select
    model,
    dataset,
    prompt_code,
    question_id,
    language,
    genus,
    response_genus,
    is_correct,
    case when counts_for_language then is_same_language end as is_same_language,
    case when counts_for_genus then is_in_genus end as is_same_genus,
    case when is_labelled then is_in_genus end as is_same_genus_unchecked,
    case when counts_for_genus then is_same_family end as is_same_family,
    case when counts_for_genus then coalesce(response_language = 'en', false) end as is_english,
    case when counts_for_genus then response_language is null end as is_unidentified
from checked
