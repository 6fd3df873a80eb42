models:
  - name: language_scores
    description: >-
      One row per model, data set, language and metric: every figure of a language that comes from items, with its
      interval. A figure that no item counts for has no row.
    data_tests:
      - unique_key:
          name: language_scores_unique_key
          arguments: {columns: [model, dataset, language, metric]}
      - holds:
          name: language_scores_lie_in_their_intervals
          arguments: {rule: "value between value_low - 1e-9 and value_high + 1e-9"}
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - {name: dataset, description: "{{ doc('score_dataset') }}"}
      - {name: language, description: "{{ doc('score_language') }}"}
      - {name: metric, description: "{{ doc('score_metric') }}"}
      - name: value
        description: A share from 0 to 1, or bits per byte, where lower is better.
      - name: value_low
        description: >-
          Lower end of the 95% interval: Wilson's for a share, and from a bootstrap over sentences for bits per byte
          (null with one sentence).
      - name: value_high
        description: Upper end of that interval.
      - name: n
        description: The responses, questions, facts or sentences that count.
      - name: guess
        description: >-
          For the accuracies, what the best constant choice gets if all items share their choices, and otherwise what a
          random choice gets. Null without choices.
      - name: unfinished_share
        description: Share of the language's responses that ran out of tokens before any answer; null without responses.
      - name: is_unfinished
        description: Whether that is over a tenth. The value then says as much about the token limit as about the model.
