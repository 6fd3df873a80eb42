with recalls as (
    select
        responses.model,
        responses.dataset,
        responses.language,
        min(responses.label_source) as identifier,
        count(*) as n_prompts,
        avg(cast(matches.is_same_language as integer)) as language_recall,
        avg(cast(matches.is_same_genus as integer)) as genus_recall
    from {{ ref('responses') }} as responses
    inner join {{ ref('int_language_matches') }} as matches
        on
            responses.model = matches.model
            and responses.dataset = matches.dataset
            and responses.language = matches.language
            and responses.identified_prompt_language is not distinct from matches.found_language
    where responses.is_prompt_checked
    group by all
)

select
    *,
    language_recall >= {{ var('min_identifier_recall') }} as is_language_recognised,
    genus_recall >= {{ var('min_identifier_recall') }} as is_genus_recognised
from recalls
order by all
