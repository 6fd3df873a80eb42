models:
  - name: identifier_recall
    description: >-
      One row per model, data set and language that our identifier read: how well it labels reference text in
      that language. Of two scripts, the row shows the better known.
    data_tests:
      - unique_key:
          name: identifier_recall_unique_key
          arguments: {columns: [model, dataset, language]}
      - within:
          name: identifier_recall_shares_in_range
          arguments: {columns: [language_recall, genus_recall]}
    columns:
      - &model {name: model, description: "{{ doc('model') }}"}
      - &dataset {name: dataset, description: "{{ doc('dataset') }}"}
      - &language {name: language, description: "{{ doc('language') }}"}
      - &identifier
        name: identifier
        description: "The identifier's name."
      - name: n_prompts
        description: Reference sentences behind the two shares; 0 if there are none.
      - &language_recall
        name: language_recall
        description: Share of them that it counts, and puts in the right language; null if there are none.
      - &genus_recall
        name: genus_recall
        description: Share that it puts in the right genus.
      - &is_language_recognised
        name: is_language_recognised
        description: >-
          language_recall is 0.8 or more. Without reference text, the identifier has a label for the language, and
          under cld2 the language also has a script of its own.
          Otherwise language_fidelity and the pass rates leave the language out.
      - &is_genus_recognised
        name: is_genus_recognised
        description: The same by genus_recall, for genus_fidelity, family_fidelity and genus_confusion.

  - name: identifier_recall_by_script
    description: >-
      The same for each script that a language is asked in, which is what the figures use. It also covers responses
      with an imported label, whose lines the built-in identifier reads.
    data_tests:
      - unique_key:
          name: identifier_recall_by_script_unique_key
          arguments: {columns: [model, dataset, language, script, identifier], nullable: [script]}
    columns:
      - *model
      - *dataset
      - *language
      - name: script
        description: "The script that the prompt's code names or implies."
      - *identifier
      - name: n_sentences
        description: Reference sentences behind the two shares; 0 if there are none.
      - *language_recall
      - *genus_recall
      - *is_language_recognised
      - *is_genus_recognised
      - name: is_taken_for_english
        description: >-
          Over a fifth of them are labelled English, so that english_share leaves the language out. Without reference
          text, this is assumed of an unrecognised Germanic language or creole in the Latin script.

unit_tests:
  - name: without_reference_text_cld2_recognises_only_a_language_with_a_script_of_its_own
    model: identifier_recall_by_script
    given:
      - input: ref('stg_answers')
        format: csv
        rows: |
          model,dataset,language,prompt_script,identifier,has_label_for_prompt
          m,d,sco,Latn,cld2,true
          m,d,to,Latn,cld2,true
          m,d,hmn,,cld2,true
          m,d,chr,Cher,cld2,true
          m,d,nqo,Nkoo,cld2,false
          m,d,sco,Latn,own.bin,true
      - input: source('raw', 'identifier_reference')
        format: sql
        rows: >-
          select 'cld2' as identifier, 'en' as language, 'Latn' as script, true as is_answer, ['en'] as candidates,
          9 as n_sentences
      - input: ref('int_language_matches')
        rows: []
      - input: ref('int_candidate_genera')
        format: sql
        rows: select 'm' as model, ['en'] as candidate_languages, 'Germanic' as genus
      - input: ref('int_genera')
        rows: [{language: sco, genus: Germanic}, {language: to, genus: Oceanic}]
    expect:
      format: csv
      rows: |
        language,identifier,is_language_recognised,is_genus_recognised,is_taken_for_english
        sco,cld2,false,false,true
        to,cld2,false,false,false
        hmn,cld2,false,false,false
        chr,cld2,true,true,false
        nqo,cld2,false,false,false
        sco,own.bin,true,true,false

  - name: cantonese_does_not_stand_for_chinese
    model: int_language_matches
    given:
      - input: ref('stg_answers')
        format: sql
        rows: >-
          select 'm' as model, 'd' as dataset, 'zh' as language, 'yue' as label_language,
          ['zh'] as candidate_languages, [['zh']] as line_languages
      - input: source('raw', 'identifier_reference')
        format: sql
        rows: select 'zh' as language, ['zh'] as candidates
      - input: source('raw', 'prompt_languages')
        rows: [{model: m, dataset: d, language: zh}]
      - input: ref('int_genera')
        rows: [{language: yue, macrolanguage: zh}]
    expect:
      rows: [{found_language: yue, is_same_language: false}, {found_language: zh, is_same_language: true}]
