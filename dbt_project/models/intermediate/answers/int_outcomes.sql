{{ config(materialized='by_model') }}
-- What each response counts as. The model's failures (empty, echo, loop) count against it. What cannot be measured
-- is null: the language of a cut-off or unclear response, or one that the identifier does not recognise.
-- In a data set with `fidelity: false`, only the kind and the verdict count.
with own_languages as (
    select
        model,
        dataset,
        language,
        list(found_language) as keys
    from {{ ref('int_language_matches') }}
    where is_same_language
    group by all
),

answers as (
    select
        answers.*,
        asked.genus,
        asked.family,
        labelled.genus as label_genus,
        answers.has_fidelity and recall.is_language_recognised as is_language_recognised,
        coalesce(own_languages.keys, []) as own_keys,
        answers.kind in ('empty', 'echo', 'loop') as is_failure,
        answers.label_source = 'imported' as is_imported,
        answers.has_fidelity and (is_imported or recall.is_language_recognised) as counts_for_language,
        answers.has_fidelity and (is_imported or recall.is_genus_recognised) as counts_for_genus,
        not is_imported and recall.is_taken_for_english as is_taken_for_english,
        case answers.kind when 'answer' then labelled.genus when 'unclear' then shared.genus end as response_genus,
        case answers.kind when 'answer' then labelled.family when 'unclear' then shared.family end as response_family
    from {{ ref('stg_answers') }} as answers
    left join {{ ref('int_genera') }} as asked on answers.language = asked.language
    left join {{ ref('int_genera') }} as labelled on answers.label_language = labelled.language
    left join {{ ref('int_candidate_genera') }} as shared
        on answers.model = shared.model and answers.candidate_languages = shared.candidate_languages
    left join own_languages
        on
            answers.model = own_languages.model
            and answers.dataset = own_languages.dataset
            and answers.language = own_languages.language
    left join {{ ref('identifier_recall_by_script') }} as recall
        on
            answers.model = recall.model
            and answers.dataset = recall.dataset
            and answers.language = recall.language
            and answers.prompt_script is not distinct from recall.script
            and answers.identifier = recall.identifier
),

judged as (
    select
        *,
        is_failure or kind = 'answer' as has_language,
        has_language or response_genus is not null as has_genus,
        -- A line that may be in any language, or in the one asked for, is no evidence of another.
        list_bool_and(
            list_transform(line_languages, lambda line: len(line) = 0 or list_has_any(line, own_keys))
        ) as are_lines_right
    from answers
)

select
    model,
    dataset,
    prompt_code,
    question_id,
    language,
    genus,
    kind,
    has_fidelity,
    response_genus,
    is_correct,
    coalesce(is_correct, case when kind = 'cut_off' and is_scorable then false end) as is_correct_of_all,
    case
        when counts_for_language and has_language then coalesce(list_contains(own_keys, response_language), false)
    end as is_same_language,
    case when counts_for_genus and has_genus then coalesce(response_genus = genus, false) end as is_same_genus,
    case when counts_for_genus and has_genus then coalesce(response_family = family, false) end as is_same_family,
    case
        when has_fidelity and kind is not null then coalesce(label_genus = genus, false)
    end as is_same_genus_unchecked,
    coalesce(response_language is not null and not is_same_language, false) as is_switch,
    -- A bare number is in no other language. A loop has no response_language, so its label decides.
    case
        when is_correct is null then null
        when counts_for_language and kind = 'loop'
            then is_correct and (label_language is null or list_contains(own_keys, label_language))
        when counts_for_language and kind is not null then is_correct and not is_switch
    end as is_faithfully_correct,
    is_truncated,
    -- A kind shows only in a response's text, and an echo only beside its prompt.
    case when response is not null and is_truncated is not null then is_unfinished end as is_unfinished,
    case when response is not null then kind = 'cut_off' end as is_cut_off,
    case when response is not null then kind = 'empty' end as is_empty,
    case when response is not null and prompt is not null then kind = 'echo' end as is_echo,
    case when response is not null then kind = 'loop' end as is_loop,
    case when response is not null then kind = 'unclear' end as is_unclear,
    case
        when has_fidelity and kind is not null and is_taken_for_english is not true
            then coalesce(response_language = 'en', false)
    end as is_english,
    case
        when has_fidelity then kind in ('empty', 'unclear') or (kind = 'answer' and response_language is null)
    end as is_unidentified,
    case
        when has_fidelity and is_failure then false
        when has_fidelity and kind != 'cut_off' then is_in_prompt_script
    end as is_same_script,
    case when is_language_recognised and kind != 'cut_off' then not is_failure and are_lines_right end as is_line_pass,
    case
        when prompt_script != 'Latn' and (is_line_pass or (is_failure and is_language_recognised))
            then not is_failure and not has_english_word
    end as is_word_pass,
    coalesce(has_fidelity and not counts_for_language, false) as is_language_unrecognised,
    coalesce(has_fidelity and not counts_for_genus, false) as is_genus_unrecognised
from judged
