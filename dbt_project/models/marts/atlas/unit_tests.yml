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

  - name: drift_is_the_share_of_counted_answers_in_a_language_that_can_be_named_less_its_mean
    model: int_link_pairs
    given:
      - input: ref('int_signals')
        rows:
          - {model: m, signal: sentence_centered, layer: 0, language_a: de, language_b: nl, distance: 0.1}
          - {model: m, signal: sentence_centered, layer: 0, language_a: de, language_b: en, distance: 0.2}
          - {model: m, signal: sentence_centered, layer: 0, language_a: en, language_b: nl, distance: 0.6}
          - {model: m, signal: sentence_centered, layer: 0, language_a: de, language_b: lb, distance: 0.3}
          - {model: m, signal: sentence, layer: 0, language_a: de, language_b: nl, distance: 0.9}
      - input: ref('responses')
        rows:
          - {model: m, prompt_code: nl, response_language: de, is_same_language: false, is_switch: true}
          - {model: m, prompt_code: nl, response_language: en, is_same_language: false, is_switch: true}
          - {model: m, prompt_code: nl, response_language: null, is_same_language: null, is_switch: false}
          - {model: m, prompt_code: de, response_language: de, is_same_language: true, is_switch: false}
          - {model: m, prompt_code: en, response_language: en, is_same_language: true, is_switch: false}
          - {model: m, prompt_code: lb, response_language: de, is_same_language: null, is_switch: false}
      - input: ref('int_prompt_keys')
        rows:
          - {prompt_code: de, language: de}
          - {prompt_code: en, language: en}
          - {prompt_code: lb, language: lb}
          - {prompt_code: nl, language: nl}
      - input: ref('fact_consistency')
        rows: []
      - input: ref('int_pair_excess')
        rows: []
    expect:
      rows:
        - {behaviour: drift, language_a: nl, language_b: de, value: 0.25, distance: -0.05}
        - {behaviour: drift, language_a: en, language_b: de, value: -0.25, distance: 0.05}
        - {behaviour: drift, language_a: de, language_b: nl, value: 0, distance: -0.25}
        - {behaviour: drift, language_a: en, language_b: nl, value: 0, distance: 0.25}
        - {behaviour: drift, language_a: de, language_b: en, value: -0.25, distance: -0.2}
        - {behaviour: drift, language_a: nl, language_b: en, value: 0.25, distance: 0.2}

  - name: answers_go_only_with_sentences_of_their_script
    model: int_prompt_keys
    given:
      - input: source('raw', 'prompt_codes')
        rows:
          - {prompt_code: arb-Latn, script_key: ar-Latn, script: Latn}
          - {prompt_code: zh-CN, script_key: zh, script: Hani}
          - {prompt_code: zh-TW, script_key: zh-Hant, script: Hani}
          - {prompt_code: mni-Mtei, script_key: mni-Mtei, script: Mtei}
          - {prompt_code: sr-Latn, script_key: sr-Latn, script: Latn}
      - input: source('raw', 'subword_counts')
        rows:
          - {language: zh, script: Hani}
          - {language: mni, script: Beng}
          - {language: sr, script: Latn}
      - input: source('raw', 'language_codes')
        rows:
          - {language: ar-Latn, is_studied: true}
    expect:
      rows:
        - {prompt_code: arb-Latn, language: ar-Latn}
        - {prompt_code: zh-CN, language: zh}
        - {prompt_code: zh-TW, language: zh-Hant}
        - {prompt_code: mni-Mtei, language: mni-Mtei}
        - {prompt_code: sr-Latn, language: sr}

  - name: answers_are_counted_under_their_codes_keys
    model: int_language_outcomes
    given:
      - input: ref('int_outcomes')
        rows:
          - {model: m, dataset: d, prompt_code: arb-Arab, language: ar, is_correct: true}
          - {model: m, dataset: d, prompt_code: arb-Latn, language: ar, is_correct: false}
          - {model: m, dataset: d, prompt_code: zh-CN, language: zh, is_correct: true}
          - {model: m, dataset: d, prompt_code: zh-SG, language: zh, is_correct: false}
      - input: source('raw', 'fact_rankings')
        rows: []
      - input: source('raw', 'choice_rankings')
        rows:
          - {model: m, dataset: d, prompt_code: arb-Latn, is_correct: true}
      - input: ref('int_prompt_keys')
        rows:
          - {prompt_code: arb-Arab, language: ar, script: Arab}
          - {prompt_code: arb-Latn, language: ar-Latn, script: Latn}
          - {prompt_code: zh-CN, language: zh, script: Hani}
          - {prompt_code: zh-SG, language: zh, script: Hani}
    expect:
      rows:
        - {language: ar, script: Arab, n_correct: 1, n_accuracy: 1}
        - {language: ar-Latn, script: Latn, n_correct: 1, n_accuracy: 2}
        - {language: zh, script: Hani, n_correct: 1, n_accuracy: 2}

  - name: english_answers_do_not_make_genus_fidelity_follow_the_distance_from_english
    model: int_profile_pairs
    given:
      - input: ref('int_language_outcomes')
        rows:
          - {model: m, language: de, n_same_genus: 5, n_genus_fidelity: 5, n_correct: 1, n_accuracy: 5}
          - {model: m, language: fi, n_same_genus: 0, n_genus_fidelity: 5}
      - input: ref('language_profile')
        rows:
          - {model: m, language: de, genus: Germanic, genealogy_distance: 0.5}
          - {model: m, language: fi, genus: Finnic, genealogy_distance: 1}
    expect:
      rows:
        - {language: de, outcome: accuracy}
        - {language: fi, outcome: genus_fidelity}
