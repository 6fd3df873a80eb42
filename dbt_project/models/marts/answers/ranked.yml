models:
  - name: ranked_answers
    description: One row per model, data set, prompt code and question that was ranked by the probability of its choices.
    data_tests:
      - unique_key:
          name: ranked_answers_unique_key
          arguments: {columns: [model, dataset, prompt_code, question_id]}
      - holds:
          name: ranked_answers_are_right_where_the_gold_is_chosen
          arguments: {rule: is_correct = (choice is not distinct from gold)}
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - {name: dataset, description: "{{ doc('dataset') }}"}
      - name: language
        description: The language's key, as in language_scores. A second script has its own, such as `ar-Latn`.
      - name: prompt_code
        description: The file's own code for the language.
      - name: question_id
        description: The question's id; in a file without ids, the code and the row's number.
      - name: prompt
        description: The text that the choices continue; empty for minimal pairs.
      - name: choices
        description: The possible answers.
      - name: gold
        description: The right one.
      - name: choice
        description: The one that the model finds likeliest; null if several tie for that.
      - name: is_correct
        description: Whether the right one is strictly first.
      - name: log_probabilities
        description: The summed natural log-probability of each choice's tokens, in the order of choices.

unit_tests:
  - name: a_tie_for_first_place_is_no_choice
    model: ranked_answers
    given:
      - input: source('raw', 'choice_rankings')
        format: sql
        rows: >-
          select 'm' as model, 'd' as dataset, 'arb-Latn' as prompt_code, '' as prompt, ['a', 'b', 'c'] as choices, *
          from (
            values ('1', 1, [-2.0, -1.0, -2.0], true), ('2', 0, [-1.0, -1.0, -3.0], false), ('3', 0, [-2.0, -3.0, -1.0], false)
          ) as own (question_id, gold_index, log_probabilities, is_correct)
      - input: ref('int_prompt_keys')
        rows:
          - {prompt_code: arb-Latn, language: ar-Latn}
    expect:
      rows:
        - {question_id: "1", language: ar-Latn, gold: b, choice: b}
        - {question_id: "2", language: ar-Latn, gold: a, choice: null}
        - {question_id: "3", language: ar-Latn, gold: a, choice: c}
