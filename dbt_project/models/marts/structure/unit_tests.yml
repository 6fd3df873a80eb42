unit_tests:
  - name: signals_are_distances_between_different_languages
    model: int_signals
    given:
      - input: ref('language_similarity')
        rows:
          - {unit: word, language_a: de, language_b: en, cosine: 0.75, centered_cosine: -0.5}
          - {unit: word, language_a: en, language_b: de, cosine: 0.75, centered_cosine: -0.5}
      - input: ref('probe_transfer')
        rows:
          - {source_language: en, target_language: de, accuracy: 0.25}
          - {source_language: en, target_language: en, accuracy: 1}
          - {source_language: zh, target_language: zh-Hant, accuracy: 1}
      - input: ref('tree_distances')
        rows: [{measure: attention_jsd, input_language: en, gold_language: de, distance: 9, excess_distance: -1}]
      - input: ref('fact_consistency')
        rows: [{language_a: de, language_b: en, rankc: 0.5}, {language_a: en, language_b: de, rankc: 0.5}]
      - input: ref('int_surface_controls')
        rows: []
    expect:
      format: csv
      rows: |
        signal,language_a,distance,is_directed
        word,de,0.25,false
        word_centered,de,1.5,false
        probe,en,0.75,true
        attention_jsd,en,9,true
        attention_jsd_excess,en,-1,true
        rankc,de,0.5,false

  - name: data_sets_count_in_the_carry_over_by_their_trials
    model: int_carry_over_signal
    given:
      - input: ref('carry_over')
        rows:
          - {dataset: a, language_a: de, language_b: en, excess: 0.25, n_trials: 30, same_script: 1}
          - {dataset: b, language_a: de, language_b: en, excess: -0.25, n_trials: 10, same_script: 1}
          - {dataset: b, language_a: en, language_b: de, excess: -0.25, n_trials: 10, same_script: 1}
    expect:
      rows: [{signal: carry_over, language_a: de, distance: -0.125, is_directed: false}]

  - name: r_drops_null_pairs_and_is_null_for_a_constant
    model: int_typology_r
    given:
      - input: ref('int_signals')
        format: csv
        rows: |
          signal,language_a,language_b,distance,subwords,is_directed
          word,a,b,1,3,false
          word,a,c,3,2,false
          word,b,c,2,1,false
          word,a,d,9,9,false
          sentence,a,b,1,1,false
          sentence,a,c,1,2,false
          sentence,b,c,,0,false
          sentence,a,d,9,9,false
          probe,a,b,1,1,true
          probe,a,c,0,1,true
      - input: ref('int_carry_over_signal')
        rows: []
      - input: ref('typological_distances')
        format: csv
        rows: |
          language_a,language_b,distance
          a,b,0.1
          a,c,0.2
          b,c,0.3
          a,d,
    expect:
      format: csv
      rows: |
        signal,scope,language,r,r_surface,n_pairs
        word,matrix,,0.5,-1,3
        sentence,matrix,,,1,2
        probe,matrix,,-1,,2
        probe,row,a,-1,,2
        probe,column,b,,,1
        probe,column,c,,,1

  - name: probe_error_is_set_against_tree_distance
    model: int_probe_tree_r
    given:
      - input: ref('int_probe_tree_pairs')
        format: csv
        rows: |
          probe_error,tree_distance,excess_distance
          0.1,10,3
          0.2,30,2
          0.3,20,1
    expect:
      rows: [{r: 0.5, r_excess: -1, n_pairs: 3}]
