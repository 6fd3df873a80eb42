unit_tests:
  - name: a_member_stands_for_its_macrolanguage_unless_it_is_asked_in_too
    model: int_language_matches
    given:
      - input: ref('stg_answers')
        format: sql
        rows: |
          select 'm' as model, 'd' as dataset, * from (values
              ('no', 'nb', ['da'], [['ms']]), ('ms', 'id', [], []), ('id', null, [], [])
          ) t(language, label_language, candidate_languages, line_languages)
      - input: source('raw', 'identifier_reference')
        format: sql
        rows: select 'id' as language, ['id', 'ms'] as candidates
      - input: source('raw', 'prompt_languages')
        rows: [{model: m, dataset: d, language: id}, {model: m, dataset: other, language: nb}]
      - input: ref('int_genera')
        rows: [{language: nb, macrolanguage: "no"}, {language: id, macrolanguage: ms}]
    expect:
      format: csv
      rows: |
        language,found_language,is_same_language
        no,nb,true
        no,da,false
        no,ms,false
        ms,id,false
        id,id,true
        id,ms,false

  - name: a_language_is_recognised_by_four_fifths_of_its_reference_text_or_else_by_its_label
    model: identifier_recall_by_script
    given:
      - input: ref('stg_answers')
        format: csv
        rows: |
          model,dataset,language,prompt_script,identifier,has_label_for_prompt
          m,d,hr,Latn,cld2,true
          m,d,bs,Latn,cld2,true
          m,d,kri,Latn,cld2,false
          m,d,hr,Cyrl,cld2,false
          m,d,bs,Latn,own.bin,true
      - input: source('raw', 'identifier_reference')
        format: sql
        rows: |
          select 'cld2' as identifier, 'Latn' as script, * from (values
              ('hr', true, ['hr'], 8), ('hr', false, [], 2),
              ('bs', true, ['bs'], 7), ('bs', false, ['bs', 'hr'], 3),
              ('kri', true, ['en'], 5)
          ) t(language, is_answer, candidates, n_sentences)
      - input: ref('int_language_matches')
        rows:
          - {model: m, dataset: d, language: hr, found_language: hr, is_same_language: true}
          - {model: m, dataset: d, language: bs, found_language: bs, is_same_language: true}
      - input: ref('int_candidate_genera')
        format: sql
        rows: select 'm' as model, unnest([['hr'], ['bs'], ['bs', 'hr']]) as candidate_languages, 'Slavic' as genus
      - input: ref('int_genera')
        rows: [{language: hr, genus: Slavic}, {language: bs, genus: Slavic}]
    expect:
      format: csv
      rows: |
        language,script,language_recall,genus_recall,is_language_recognised,is_genus_recognised,is_taken_for_english
        hr,Latn,0.8,0.8,true,true,false
        bs,Latn,0.7,1,false,true,false
        kri,Latn,0,0,false,false,true
        hr,Cyrl,,,false,false,false
        bs,Latn,,,true,true,false

  - name: the_models_failures_count_against_it_and_the_measurements_for_nothing
    model: int_outcomes
    given:
      - input: ref('stg_answers')
        format: sql
        rows: |
          select
              'm' as model, 'd' as dataset, language as prompt_code, 'Cyrl' as prompt_script, 'cld2' as identifier,
              if(kind = 'answer', label_language, null) as response_language,
              if(question_id = 'imported', 'imported', 'cld2') as label_source,
              label_language != 'en' as is_in_prompt_script,
              'text' as prompt, 'text' as response, false as is_truncated, false as is_unfinished,
              question_id = 'English word' as has_english_word, null::boolean as is_correct, true as is_scorable,
              question_id not like 'asked in English%' as has_fidelity, *
          from (values
              ('faithful', 'ru', 'answer', 'ru', [], [['ru'], [], ['ru', 'uk']]),
              ('English line', 'ru', 'answer', 'ru', [], [['ru'], ['en']]),
              ('English word', 'ru', 'answer', 'ru', [], [['ru']]),
              ('relative', 'ru', 'answer', 'uk', [], []),
              ('echo', 'ru', 'echo', 'ru', [], [['ru']]),
              ('cut off', 'ru', 'cut_off', null, [], []),
              ('one genus', 'ru', 'unclear', 'uk', ['ru', 'uk'], []),
              ('two genera', 'ru', 'unclear', 'en', ['en', 'ru'], []),
              ('unrecognised', 'kri', 'answer', 'en', [], [['en']]),
              ('unrecognised echo', 'kri', 'echo', 'en', [], []),
              ('asked in English', 'ru', 'answer', 'en', [], [['en']]),
              ('asked in English: echo', 'ru', 'echo', 'ru', [], []),
              ('imported', 'kri', 'answer', 'en', [], [])
          ) t(question_id, language, kind, label_language, candidate_languages, line_languages)
      - input: ref('int_genera')
        rows: [{language: ru, genus: Slavic}, {language: uk, genus: Slavic}, {language: en, genus: Germanic}]
      - input: ref('int_candidate_genera')
        format: sql
        rows: select 'm' as model, ['ru', 'uk'] as candidate_languages, 'Slavic' as genus, 'IE' as family
      - input: ref('int_language_matches')
        rows: [{model: m, dataset: d, language: ru, found_language: ru, is_same_language: true}]
      - input: ref('identifier_recall_by_script')
        format: csv
        rows: |
          model,dataset,language,script,identifier,is_language_recognised,is_genus_recognised,is_taken_for_english
          m,d,ru,Cyrl,cld2,true,true,false
          m,d,kri,Cyrl,cld2,false,false,true
    expect:
      format: csv
      rows: |
        question_id,is_same_language,is_same_genus,is_same_genus_unchecked,is_switch,is_english,is_same_script,is_line_pass,is_word_pass,is_correct_of_all
        faithful,true,true,true,false,false,true,true,true,
        English line,true,true,true,false,false,true,false,,
        English word,true,true,true,false,false,true,true,false,
        relative,false,true,true,true,false,true,,,
        echo,false,false,true,false,false,false,false,false,
        cut off,,,false,false,false,,,,false
        one genus,,true,true,false,false,true,,,
        two genera,,,false,false,false,false,,,
        unrecognised,,,false,false,,false,,,
        unrecognised echo,,,false,false,,false,,,
        asked in English,,,,false,,,,,
        asked in English: echo,,,,false,,,,,
        imported,false,false,false,true,true,false,,,

  - name: fidelity_is_per_prompt_not_a_mean_of_genera
    model: int_fidelity
    given:
      - &outcomes
        input: ref('int_outcomes')
        format: csv
        rows: |
          model,dataset,genus,response_genus,is_same_genus,is_same_genus_unchecked,is_correct
          m,d,A,A,true,true,true
          m,d,A,A,true,true,false
          m,d,A,A,true,true,
          m,d,B,,false,false,
          m,d,C,A,,false,
    expect:
      format: csv
      rows: |
        level,genus,n_prompts,genus_fidelity,n_genus_fidelity,genus_fidelity_all,accuracy
        model,,5,0.75,4,0.6,0.5
        genus,A,3,1,3,1,0.5
        genus,B,1,0,1,0,
        genus,C,1,,0,0,
        language,,5,0.75,4,0.6,0.5

  - name: verdicts_are_disputed_from_over_two_points_among_the_rows_that_have_both
    model: verdict_agreement
    given:
      - input: ref('responses')
        format: sql
        rows: |
          select 'm' as model, 'd' as dataset, * exclude (n), unnest(range(n)) as question_id from (values
              ('de', 'imported', true, true, 49), ('de', 'imported', false, true, 1), ('de', 'imported', false, null, 9),
              ('fr', 'imported', true, true, 48), ('fr', 'imported', true, false, 1), ('fr', 'judge', false, true, 9),
              ('it', 'imported', true, false, 5), ('it', 'imported', false, true, 5), ('nl', 'imported', true, null, 5)
          ) t(language, verdict_source, is_correct, own_verdict, n)
    expect:
      format: csv
      rows: |
        language,n_compared,own_accuracy,n_only_imported_right,n_only_own_right,is_disputed
        de,50,1,0,1,false
        fr,49,0.9795918367346939,1,0,true
        it,10,0.5,5,5,false

  - name: confusion_keeps_unidentified_responses_and_drops_unchecked_prompts
    model: genus_confusion
    given: [*outcomes]
    expect:
      rows:
        - {prompt_genus: A, response_genus: A, n_responses: 3, share: 1}
        - {prompt_genus: B, response_genus: null, n_responses: 1, share: 1}

  - name: a_code_is_kept_from_exactly_the_threshold
    model: int_kept_codes
    given:
      - input: ref('int_verdicts')
        rows:
          - {prompt_code: de, genus: G, is_correct: true}
          - {prompt_code: de, genus: G, is_correct: false}
          - {prompt_code: qaa, genus: null, is_correct: true}
      - input: source('raw', 'thresholds')
        rows: [{threshold: 1}, {threshold: 2}]
    expect:
      rows: [{prompt_code: de, n_correct: 1, threshold: 1}]

  - name: switch_cells_pool_pairs_of_codes
    # C(de) = {1, 2}, C(nl) = {1, 3}, and he and iw, one language, both {1}. Neither has a verdict on 3.
    model: switch_matrix
    given:
      - input: ref('int_kept_codes')
        format: csv
        rows: |
          model,dataset,threshold,prompt_code,language,genus
          m,d,1,de,de,G
          m,d,1,nl,nl,G
          m,d,1,he,he,S
          m,d,1,iw,he,S
      - input: ref('int_verdicts')
        format: sql
        rows: |
          select 'm' as model, 'd' as dataset, prompt_code,
              generate_subscripts(own, 1) as question_id, unnest(own) = 1 as is_correct
          from (values ('de', [1, 1, 0]), ('nl', [1, 0, 1]), ('he', [1, 0]), ('iw', [1, 0])) t(prompt_code, own)
    expect:
      format: csv
      rows: |
        source_genus,target_genus,score,score_with_self,score_union
        G,G,0.5,0.75,1
        G,S,0.6666666666666666,0.6666666666666666,0.5
        S,G,1,1,1
        S,S,,1,1

  - name: switch_scores_are_means_of_cells
    model: switch_scores
    given:
      - input: ref('switch_matrix')
        format: csv
        rows: |
          model,dataset,threshold,source_genus,target_genus,score,score_with_self
          m,d,1,G,G,0.5,0.75
          m,d,1,G,S,0.25,0.25
          m,d,1,S,G,1,1
          m,d,1,S,S,,1
      - input: ref('int_kept_codes')
        rows:
          - {model: m, dataset: d, threshold: 1, genus: G, n_correct: 2}
          - {model: m, dataset: d, threshold: 1, genus: G, n_correct: 3}
          - {model: m, dataset: d, threshold: 1, genus: S, n_correct: 4}
      - input: ref('int_verdicts')
        rows: [{model: m, dataset: d, prompt_code: de}]
      - input: source('raw', 'thresholds')
        rows: [{threshold: 1}, {threshold: 50}]
      - input: ref('int_switch_statistics')
        rows: []
    expect:
      format: csv
      rows: |
        threshold,switch_in,switch_out,switch_in_with_self,n_correct,n_languages,n_genera
        1,0.5,0.625,0.875,9,3,2
        50,,,,0,0,0

  - name: a_score_that_follows_its_target_alone_has_a_target_share_of_1
    model: switch_scores
    given:
      - input: ref('switch_matrix')
        format: csv
        rows: |
          model,dataset,threshold,source_genus,target_genus,score
          m,d,1,A,A,1
          m,d,1,B,A,0.25
          m,d,1,C,A,0.25
          m,d,1,A,B,0.5
          m,d,1,C,B,0.5
          m,d,1,A,C,0.75
          m,d,1,B,C,0.75
          m,d,2,B,A,0.25
          m,d,2,A,B,0.5
      - {input: ref('int_kept_codes'), rows: []}
      - input: ref('int_verdicts')
        rows: [{model: m, dataset: d, prompt_code: de}]
      - input: source('raw', 'thresholds')
        rows: [{threshold: 1}, {threshold: 2}]
      - {input: ref('int_switch_statistics'), rows: []}
    expect:
      format: csv
      rows: |
        threshold,target_share,source_share
        1,1,0.25
        2,,

  - name: genus_lift_is_corrected_over_the_models_at_one_threshold
    model: switch_scores
    given:
      - {input: ref('switch_matrix'), rows: []}
      - {input: ref('int_kept_codes'), rows: []}
      - input: ref('int_verdicts')
        format: sql
        rows: select unnest(['a', 'b', 'c', 'd', 'e']) as model, 'd' as dataset, 'de' as prompt_code
      - input: source('raw', 'thresholds')
        rows: [{threshold: 1}]
      - input: ref('int_switch_statistics')
        format: csv
        rows: |
          model,dataset,threshold,genus_lift_p
          a,d,1,0.01
          b,d,1,0.04
          c,d,1,0.045
          d,d,1,0.9
          e,d,1,
          a,d,50,0.001
    expect:
      format: csv
      rows: |
        model,genus_lift_q
        a,0.04
        b,0.06
        c,0.06
        d,0.9
        e,

  - name: rankc_weighs_the_top_most
    # Fact 1 is ranked alike: 1. Fact 2 agrees only on the top 2 of 2: 1 / (1 + e). Their mean is 0.63447...
    model: fact_consistency
    given:
      - input: source('raw', 'fact_rankings')
        format: sql
        rows: |
          select 'm' as model, * from (values
              ('de', '1', [-1, -2, -3]), ('en', '1', [-4, -5, -6]),
              ('de', '2', [-1, -2]), ('en', '2', [-2, -1]), ('en', '3', [-2, -1])
          ) t(language, question_id, scores)
    expect:
      rows:
        - {language_a: de, language_b: en, rankc: 0.634470710685, n_facts: 2}
        - {language_a: en, language_b: de, rankc: 0.634470710685, n_facts: 2}
