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
      - name: n_items
        description: >-
          The distinct items among them. It is less than `n` where several codes of one language were asked the same
          questions, and the interval allows for that.
      - name: guess
        description: >-
          For the accuracies, what the best constant choice gets if all items share their choices, and otherwise what a
          random choice gets. Null without choices.
      - name: unfinished_share
        description: Share of the language's responses that ran out of tokens before any answer; null without responses.
      - name: is_unfinished
        description: Whether that is over a tenth. The value then says as much about the token limit as about the model.

  - name: language_differences
    description: >-
      One row per model, data set, language and metric: the model's score less its baseline's, on the items that both
      have. A model that has no baseline has no rows.
    data_tests:
      - unique_key:
          name: language_differences_unique_key
          arguments: {columns: [model, dataset, language, metric]}
      - holds:
          name: language_differences_lie_in_their_intervals
          arguments: {rule: "difference between difference_low - 1e-9 and difference_high + 1e-9"}
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - {name: dataset, description: "{{ doc('score_dataset') }}"}
      - {name: language, description: "{{ doc('score_language') }}"}
      - {name: metric, description: "{{ doc('score_metric') }}"}
      - name: baseline
        description: >-
          The model's `baseline`; else, if it is steered, the plain entry of its weights; else the first checkpoint of
          its series; else the first entry of the study with the same weights or served model; else the first that has
          the data set.
      - name: value
        description: The model's score on the shared items.
      - name: baseline_value
        description: The baseline's score on them.
      - name: difference
        description: value − baseline_value. For bits per byte, below 0 is better.
      - name: difference_low
        description: >-
          Lower end of the paired 95% interval, which holds 0 unless p < 0.05. Null if is_unfinished, or with one
          sentence.
      - name: difference_high
        description: Upper end of that interval.
      - name: p
        description: >-
          Two-sided p-value: from McNemar's exact test for a share, and for bits per byte from a paired t-test that
          allows for skew.
      - name: q
        description: That p, corrected over the languages of this model, data set and metric (Benjamini–Hochberg).
      - name: n
        description: The items that count for both.
      - name: is_unfinished
        description: Whether over a tenth of either model's responses in the language ran out of tokens before an answer.
      - name: outcome
        description: "`better` or `worse` if q < 0.05; otherwise `not clear`, or `unfinished`."

  - name: checkpoints
    description: >-
      One row per model with a numeric tag `step`. A series with two models at one step has no order, and is left out.
    data_tests:
      - unique_key:
          name: checkpoints_unique_key
          arguments: {columns: [series, step]}
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - name: series
        description: Its tag `series`. Models without one share a series if their other tags agree, and those name it.
      - name: step
        description: Its tag `step`.

  - name: best_steps
    description: >-
      One row per series, data set, language and metric: the last checkpoint beside the one with the best score, on the
      items that both have. It takes two checkpoints with the score.
    data_tests:
      - unique_key:
          name: best_steps_unique_key
          arguments: {columns: [series, dataset, language, metric]}
      - holds:
          name: best_steps_fall_only_from_an_earlier_step
          arguments: {rule: "best_step < step or (best_step = step and difference = 0 and outcome != 'worse')"}
    columns:
      - name: series
        description: The series, as in `checkpoints`.
      - {name: dataset, description: "{{ doc('score_dataset') }}"}
      - {name: language, description: "{{ doc('score_language') }}"}
      - {name: metric, description: "{{ doc('score_metric') }}"}
      - name: model
        description: The last checkpoint that has this data set and metric.
      - name: step
        description: Its step.
      - name: best_model
        description: The checkpoint with the best value in `language_scores`, or the latest of those that tie.
      - name: best_step
        description: Its step.
      - name: n_steps
        description: >-
          The checkpoints that it was chosen among. An earlier one is passed over if over a tenth of its responses ran
          out of tokens.
      - name: value
        description: The last checkpoint's score on the shared items.
      - name: best_value
        description: The best one's score on them. It is flattered by having been chosen.
      - name: difference
        description: value − best_value. For bits per byte, above 0 is worse.
      - name: swing
        description: >-
          How far the score moves without a lasting change: the deepest dip that the language recovered from, and at
          least the median of that over the languages, and 1% of best_value.
      - name: p
        description: >-
          The p-value of the test of `language_differences`, times the number of earlier checkpoints, since any of them
          could have been the best (Bonferroni).
      - name: q
        description: That p, corrected over the languages of this series, data set and metric (Benjamini–Hochberg).
      - name: n
        description: The items that count for both.
      - name: outcome
        description: >-
          `worse` if q < 0.05 and the fall is over twice the swing, and `within its swings` if it is smaller. Otherwise
          `best` if the last checkpoint is the best, `not clear`, or `unfinished`.

  - name: requirements
    description: One row per requirement of the study, model, data set and language. It is empty without `require`.
    data_tests:
      - unique_key:
          name: requirements_unique_key
          arguments: {columns: [requirement, model, dataset, language], nullable: [dataset, language]}
      - holds:
          name: requirements_are_met
          description: Every requirement of the study passes. The warehouse is published either way.
          arguments: {rule: "status = 'pass'"}
          config: {severity: warn}
    columns:
      - name: requirement
        description: Its place under `require`, from 1.
      - {name: model, description: "{{ doc('model') }}"}
      - name: dataset
        description: The data set; null if the requirement names none and the model's are not known.
      - name: language
        description: The language's key, as in `language_scores`; null if none is named and none was measured.
      - {name: metric, description: "{{ doc('score_metric') }}"}
      - name: at_least
        description: The lowest value that passes, if there is one.
      - name: at_most
        description: The highest value that passes, if there is one.
      - name: value
        description: The score in `language_scores`; null if there is none.
      - name: value_low
        description: Lower end of its 95% interval.
      - name: value_high
        description: Upper end of that interval.
      - name: n
        description: The items behind it.
      - name: status
        description: >-
          `pass` if the whole interval is within the limits, `fail` if it is all outside, and `missing` without the
          score. Otherwise `undecided`, as it always is where over a tenth of the responses ran out of tokens.
      - name: reason
        description: Why it did not pass.
