models:
  - name: int_score_items
    description: "One row per model, data set, metric, code and item: its part in a score."
  - name: int_choices
    description: "One row per model, data set, code and closed question: its choices, and the right ones."
  - name: int_guesses
    description: "One row per accuracy of closed questions: what guessing would get."
  - name: int_unfinished
    description: "One row per model, data set and language: the share of its responses that ran out of tokens."
  - name: int_ratio_intervals
    description: The intervals of the scores that are not shares, from a bootstrap over their items.
  - name: int_comparisons
    description: "One row per score and comparison: the baseline or best step that the score is set against."
  - name: int_score_pairs
    description: "One row per score and comparison: the sums of its items beside the other model's."
  - name: int_paired_tests
    description: The intervals and tests of `language_differences` and `best_steps`.
  - name: int_required_scores
    description: "One row per requirement, model, data set and language: a score that must be there, and its limits."
