unit_tests:
  - name: a_language_of_unknown_tokens_has_no_premium_and_nor_has_any_without_english
    model: tokenizer_costs
    given:
      - input: source('raw', 'subword_counts')
        rows:
          - {model: m, language: en, n_tokens: 10, n_characters: 50, n_unknown_characters: 0}
          - {model: m, language: de, n_tokens: 15, n_characters: 50, n_unknown_characters: 5}
          - {model: m, language: sat, n_tokens: 4, n_characters: 50, n_unknown_characters: 6}
          - {model: n, language: de, n_tokens: 15, n_characters: 50, n_unknown_characters: 0}
    expect:
      rows:
        - {model: m, language: en, premium: 1, unknown_share: 0}
        - {model: m, language: de, premium: 1.5, unknown_share: 0.1}
        - {model: m, language: sat, premium: null, unknown_share: 0.12}
        - {model: n, language: de, premium: null, unknown_share: 0}

  - name: drift_is_the_share_of_counted_answers_in_a_language_that_can_be_named
    model: int_link_pairs
    given:
      - input: ref('int_signals')
        rows:
          - {model: m, signal: sentence_centered, layer: 0, language_a: de, language_b: nl, distance: 0.1}
          - {model: m, signal: sentence_centered, layer: 0, language_a: de, language_b: en, distance: 0.2}
          - {model: m, signal: sentence_centered, layer: 0, language_a: de, language_b: lb, distance: 0.3}
          - {model: m, signal: sentence, layer: 0, language_a: de, language_b: nl, distance: 0.9}
      - input: ref('responses')
        rows:
          - {model: m, language: nl, response_language: de, is_same_language: false, is_switch: true}
          - {model: m, language: nl, response_language: en, is_same_language: false, is_switch: true}
          - {model: m, language: nl, response_language: null, is_same_language: null, is_switch: false}
          - {model: m, language: de, response_language: de, is_same_language: true, is_switch: false}
          - {model: m, language: lb, response_language: de, is_same_language: null, is_switch: false}
      - input: source('raw', 'prompt_codes')
        rows: []
      - input: source('raw', 'language_codes')
        rows: []
      - input: ref('fact_consistency')
        rows: []
      - input: ref('int_pair_excess')
        rows: []
    expect:
      rows:
        - {behaviour: drift, language_a: nl, language_b: de, value: 0.5, distance: 0.1}
        - {behaviour: drift, language_a: de, language_b: nl, value: 0, distance: 0.1}
        - {behaviour: drift, language_a: de, language_b: en, value: 0, distance: 0.2}

  - name: answers_in_a_second_script_go_with_its_sentences
    model: int_language_outcomes
    given:
      - input: ref('int_outcomes')
        rows:
          - {model: m, dataset: d, prompt_code: arb-Arab, language: ar, is_correct: true}
          - {model: m, dataset: d, prompt_code: arb-Latn, language: ar, is_correct: false}
          - {model: m, dataset: d, prompt_code: zh-CN, language: zh, is_correct: true}
          - {model: m, dataset: d, prompt_code: zh-TW, language: zh, is_correct: false}
      - input: source('raw', 'fact_rankings')
        rows: []
      - input: source('raw', 'prompt_codes')
        rows:
          - {prompt_code: arb-Arab, script_key: ar, script: Arab}
          - {prompt_code: arb-Latn, script_key: ar-Latn, script: Latn}
          - {prompt_code: zh-CN, script_key: zh, script: Hani}
          - {prompt_code: zh-TW, script_key: zh-Hant, script: Hani}
      - input: source('raw', 'language_codes')
        rows:
          - {language: ar, is_studied: true}
          - {language: ar-Latn, is_studied: true}
          - {language: zh, is_studied: true}
    expect:
      rows:
        - {language: ar, script: Arab, n_correct: 1, n_accuracy: 1}
        - {language: ar-Latn, script: Latn, n_correct: 0, n_accuracy: 1}
        - {language: zh, script: Hani, n_correct: 1, n_accuracy: 2}
