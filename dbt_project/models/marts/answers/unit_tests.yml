unit_tests:
  - name: a_member_stands_for_its_macrolanguage_unless_it_is_asked_in_too
    model: int_language_matches
    given:
      - input: ref('responses')
        format: csv
        rows: |
          model,dataset,language,response_language,identified_prompt_language
          m,d,no,nb,ms
          m,d,ms,id,id
          m,d,id,,
          m,d,qaa,qab,qab
      - input: source('raw', 'prompt_languages')
        rows: [{model: m, dataset: d, language: id}, {model: m, dataset: other, language: nb}]
      - input: ref('languages')
        format: csv
        rows: |
          language,macrolanguage,genus,family
          no,,Germanic,IE
          nb,no,Germanic,IE
          ms,,Malayic,AN
          id,ms,Malayic,AN
          qaa,,,
          qab,,,
    expect:
      format: csv
      rows: |
        language,found_language,is_same_language,is_same_genus,is_same_family
        no,nb,true,true,true
        no,ms,false,false,false
        ms,id,false,true,true
        id,,false,false,false
        qaa,qab,false,false,false

  - name: half_of_the_prompts_is_enough_to_recognise_a_language
    model: identifier_recall
    given:
      - input: ref('responses')
        format: csv
        rows: |
          model,dataset,language,identified_prompt_language,is_prompt_checked
          m,d,bs,hr,true
          m,d,bs,,true
          m,d,de,,false
      - input: ref('int_language_matches')
        format: csv
        rows: |
          model,dataset,language,found_language,is_same_language,is_same_genus
          m,d,bs,hr,false,true
          m,d,bs,,false,false
          m,d,de,,false,false
    expect:
      rows:
        - {language: bs, language_recall: 0, genus_recall: 0.5, is_language_recognised: false, is_genus_recognised: true}

  - name: what_the_identifier_cannot_recognise_counts_for_nothing
    model: int_outcomes
    given:
      - input: ref('responses')
        format: csv
        rows: |
          model,dataset,question_id,language,response_language,label_source,is_prompt_checked
          m,d,checked,kri,en,cld2,true
          m,d,imported,kri,en,imported,false
          m,d,unlabelled,kri,,,false
          m,d,genus only,bs,hr,cld2,true
      - input: ref('int_language_matches')
        format: csv
        rows: |
          model,dataset,language,found_language,is_same_language,is_same_genus
          m,d,kri,en,false,false
          m,d,kri,,false,false
          m,d,bs,hr,false,true
      - input: ref('identifier_recall')
        format: csv
        rows: |
          model,dataset,language,is_language_recognised,is_genus_recognised
          m,d,kri,false,false
          m,d,bs,false,true
    expect:
      format: csv
      rows: |
        question_id,is_same_language,is_same_genus,is_same_genus_unchecked,is_english
        checked,,,false,
        imported,false,false,false,true
        unlabelled,,,,
        genus only,,true,true,false

  - name: fidelity_is_per_prompt_not_a_mean_of_genera
    model: fidelity_by_model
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
      - input: ref('int_fidelity_intervals')
        rows: []
    expect:
      rows:
        - {n_prompts: 5, genus_fidelity: 0.75, n_genus_fidelity: 4, genus_fidelity_all: 0.6, accuracy: 0.5}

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
