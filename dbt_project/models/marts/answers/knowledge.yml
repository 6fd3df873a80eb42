models:
  - name: switch_matrix
    description: >-
      One row per model, data set, threshold and pair of genera: how often a correct answer carries over.
    data_tests:
      - unique_key:
          name: switch_matrix_unique_key
          arguments: {columns: [model, dataset, threshold, source_genus, target_genus]}
      - within:
          name: switch_matrix_shares_in_range
          arguments: {columns: [score, score_with_self, score_union]}
      - holds:
          name: switch_matrix_readings_differ_only_on_the_diagonal
          arguments: {rule: "source_genus = target_genus or score is not distinct from score_with_self"}
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - {name: dataset, description: "{{ doc('dataset') }}"}
      - {name: threshold, description: "{{ doc('threshold') }}"}
      - name: source_genus
        description: The genus in which the answer was correct.
      - name: target_genus
        description: The genus in which the same question was asked.
      - name: score
        description: >-
          Share correct in the target too, pooled over pairs of different languages. Null on the diagonal of a
          genus with one language.
      - name: score_with_self
        description: The same, with each language also paired with itself.
      - name: score_union
        description: Equation 2 read literally, where a genus knows a question if any of its languages does.
      - name: n_trials
        description: The denominator of score.

  - name: switch_scores
    description: >-
      One row per model, data set and threshold: Tables 2 and 3 of the genus paper, and the genus lift.
    data_tests:
      - unique_key:
          name: switch_scores_unique_key
          arguments: {columns: [model, dataset, threshold]}
      - within:
          name: switch_scores_shares_in_range
          arguments: {columns: [switch_in, switch_out, switch_in_with_self, genus_lift_p, genus_lift_q, target_share, source_share]}
      - within:
          name: switch_scores_lift_in_range
          arguments: {columns: [genus_lift], low: -2, high: 2}
      - holds:
          name: switch_scores_counts_fit_the_threshold
          arguments: {rule: "n_genera <= n_languages and n_correct >= n_languages * threshold"}
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - {name: dataset, description: "{{ doc('dataset') }}"}
      - {name: threshold, description: "{{ doc('threshold') }}"}
      - name: switch_in
        description: >-
          Mean of the non-null diagonal of score: carry-over to a different language of the same genus.
      - name: switch_out
        description: "Mean of the off-diagonal cells: carry-over to another genus."
      - name: switch_in_with_self
        description: "Mean of the diagonal of score_with_self. The figure to set beside the paper's Table 3."
      - name: genus_lift
        description: >-
          How much more often a correct answer carries over within a genus than between genera, once each
          language's accuracy and each question's difficulty are allowed for. 0 is no genus effect. Null with
          fewer than five languages.
      - name: genus_lift_p
        description: Its one-sided p-value, from up to 999 seeded shuffles of the genera among the languages. Null with fewer than seven languages, which have too few shuffles or too rough a fit.
      - name: n_correct
        description: Correct answers of the codes kept.
      - name: n_languages
        description: Prompt codes kept.
      - name: n_genera
        description: Genera kept.
      - name: n_languages_left_out
        description: Scored prompt codes below the threshold or without a genus.
      - {name: switch_in_low, description: "{{ doc('low') }}"}
      - {name: switch_in_high, description: "{{ doc('high') }}"}
      - {name: switch_out_low, description: "{{ doc('low') }}"}
      - {name: switch_out_high, description: "{{ doc('high') }}"}
      - {name: switch_in_with_self_low, description: "{{ doc('low') }}"}
      - {name: switch_in_with_self_high, description: "{{ doc('high') }}"}
      - name: genus_lift_q
        description: genus_lift_p after Benjamini-Hochberg, over the models and data sets at this threshold.
      - name: genus_lift_low
        description: >-
          Lower end of the lift's 95% interval, from a bootstrap over questions with these languages held fixed. It can
          be above 0 where genus_lift_p is not below 0.05: only that asks whether any grouping of the languages would
          do as well. Null with fewer than seven languages.
      - {name: genus_lift_high, description: Upper end of that interval.}
      - name: genus_lift_partial
        description: >-
          The lift once each shared script and the prompts' shared character 4-grams are allowed for. Null where those
          nearly coincide with the genera.
      - name: target_share
        description: >-
          Share of the variance of switch_matrix's off-diagonal scores that their target genus explains. Null with fewer
          than three genera.
      - {name: source_share, description: The same for their source genus.}

  - name: carry_over
    description: >-
      One row per model, data set and ordered pair of languages: how much of one's right answers the other shares. These
      are the pairs behind genus_lift at the lowest threshold. There are none with fewer than five languages.
    data_tests:
      - unique_key:
          name: carry_over_unique_key
          arguments: {columns: [model, dataset, language_a, language_b]}
      - symmetric:
          name: carry_over_symmetric
          arguments: {value: excess, within: [model, dataset]}
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - {name: dataset, description: "{{ doc('dataset') }}"}
      - {name: language_a, description: "A language's key. Its codes, in whatever script, are taken together."}
      - {name: language_b, description: The other language's key.}
      - name: excess
        description: >-
          How much more often a right answer in one is right in the other than their accuracies and the question's
          difficulty explain, as a share of n_trials. It is relative to the other pairs: its mean, weighted by n_trials, is 0.
      - {name: n_trials, description: "Right answers in either language that have a verdict in the other."}
      - {name: same_script, description: "Share of the pairs of their codes that have one script."}
      - name: prompt_overlap
        description: Mean cosine between the sets of character 4-grams of their prompts. Null if the data set has no prompts.

  - name: genus_lifts
    description: >-
      One row per model, data set and genus with two or more languages at the lowest threshold: its part in genus_lift.
    data_tests:
      - unique_key:
          name: genus_lifts_unique_key
          arguments: {columns: [model, dataset, genus]}
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - {name: dataset, description: "{{ doc('dataset') }}"}
      - {name: genus, description: The genus.}
      - name: lift
        description: The excess of carry_over within this genus, less that between all genera. Null where genus_lift is.
      - name: lift_low
        description: >-
          Lower end of the 95% interval, from a bootstrap over questions. It does not allow for the number of genera.
          Null with fewer than seven languages in all.
      - {name: lift_high, description: Upper end of that interval.}
      - {name: n_languages, description: The genus's languages that are kept. Two codes of one language count once.}

  - name: model_differences
    description: >-
      One row per data set, ordered pair of models, metric and threshold: their paired difference, on what
      both keep.
    data_tests:
      - unique_key:
          name: model_differences_unique_key
          arguments: {columns: [dataset, model_a, model_b, metric, threshold], nullable: [threshold]}
      - within:
          name: model_differences_shares_in_range
          arguments: {columns: [value_a, value_b]}
      - within:
          name: model_differences_differences_in_range
          arguments: {columns: [difference, difference_low, difference_high], low: -1, high: 1}
    columns:
      - {name: dataset, description: "{{ doc('dataset') }}"}
      - name: model_a
        description: The first model.
      - name: model_b
        description: The second model.
      - name: metric
        description: The name of a fidelity, pass rate, accuracy or switch column.
      - name: threshold
        description: The threshold of a switch score; otherwise null.
      - name: value_a
        description: >-
          The first model's figure on the shared codes and questions. It can differ from its figure on all of
          its own.
      - name: value_b
        description: "The second model's."
      - name: difference
        description: value_a less value_b.
      - {name: difference_low, description: "{{ doc('low') }}"}
      - {name: difference_high, description: "{{ doc('high') }}"}
      - name: n_codes
        description: Prompt codes that both models keep.
      - name: n_questions
        description: Questions that both have.
      - {name: is_same_precision, description: "{{ doc('is_same_precision') }}"}

  - name: fact_accuracy
    description: "One row per model, fact set and language: how often the gold answer is ranked strictly first."
    data_tests:
      - unique_key:
          name: fact_accuracy_unique_key
          arguments: {columns: [model, dataset, language]}
      - within:
          name: fact_accuracy_shares_in_range
          arguments: {columns: [accuracy, chance_accuracy]}
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - {name: dataset, description: "{{ doc('dataset') }}"}
      - {name: language, description: "{{ doc('language') }}"}
      - name: n_facts
        description: Facts ranked.
      - name: accuracy
        description: Share with the gold answer strictly first.
      - name: chance_accuracy
        description: What a random ranking would get.

  - name: fact_consistency
    description: >-
      One row per model and ordered pair of languages: how alike they rank the candidates of the same facts.
    data_tests:
      - unique_key:
          name: fact_consistency_unique_key
          arguments: {columns: [model, language_a, language_b]}
      - within:
          name: fact_consistency_shares_in_range
          arguments: {columns: [rankc]}
      - known_languages:
          name: fact_consistency_known_languages
          arguments: {columns: [language_a]}
      - symmetric:
          name: fact_consistency_symmetric
          arguments: {value: rankc, within: [model]}
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - {name: language_a, description: "{{ doc('language_a') }}"}
      - {name: language_b, description: "{{ doc('language_b') }}"}
      - name: rankc
        description: RankC (Qi et al. 2023), from 0 to 1 for the same ranking everywhere.
      - name: n_facts
        description: Facts that both languages have.
