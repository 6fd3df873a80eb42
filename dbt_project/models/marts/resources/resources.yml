models:
  - name: language_resources
    description: "One row per language that has an amount of text, whether it is studied or not."
    data_tests:
      - unique_key:
          name: language_resources_unique_key
          arguments: {columns: [language]}
    columns:
      - {name: language, description: "{{ doc('language') }}"}
      - name: genus
        description: Its genus; null if unknown.
      - name: amount
        description: Its documents in FineWeb-2, which has no English, or its figure in the study's `resources`.
      - name: relatives_amount
        description: The sum over the other languages of its genus, in all their scripts. Null if its genus is unknown.
      - name: source
        description: "`fineweb2` (Penedo et al. 2025, ODC-By), or `own`."

  - name: resource_effects
    description: >-
      One row per model, data set and metric of `language_scores`: how the score goes with the amount of text, across
      languages. The figures are null with fewer than 20 languages or 8 genera.
    data_tests:
      - unique_key:
          name: resource_effects_unique_key
          arguments: {columns: [model, dataset, metric]}
      - within:
          name: resource_effects_shares_in_range
          arguments: {columns: [r2_own, r2_with_relatives, own_q, relatives_q]}
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - {name: dataset, description: "{{ doc('dataset') }}"}
      - name: metric
        description: The metric, as in `language_scores`.
      - name: own_slope
        description: The change in the score for ten times a language's text. It is an association, and no cause.
      - name: own_slope_low
        description: Lower end of the 95% interval, from a bootstrap over whole genera; null if all scores are the same.
      - name: own_slope_high
        description: Upper end of that interval.
      - name: own_q
        description: The Benjamini-Hochberg value over all rows, from a two-sided jackknife test over genera.
      - name: relatives_slope
        description: The change for ten times the text of the genus, with the language's own held fixed.
      - name: relatives_slope_low
        description: Lower end of its 95% interval.
      - name: relatives_slope_high
        description: Upper end of that interval.
      - name: relatives_q
        description: As `own_q`, for a slope larger in size than a tenth of `own_slope`, which inexact amounts can give.
      - name: has_relatives_effect
        description: >-
          Whether to claim an effect of relatives, in either direction: their slope is at least a fifth of `own_slope` in
          size, its interval leaves out 0, and `relatives_q` is below 0.05.
      - name: r2_own
        description: The share of the scores' variance that a language's own text explains.
      - name: r2_with_relatives
        description: The share that its own and its relatives' text explain together.
      - name: n_languages
        description: Languages with a score and an amount. Two scripts of a language count twice, and are drawn together.
      - name: n_genera
        description: Their genera. A language without one counts as its own.
      - name: n_without_amount
        description: Languages with a score that are left out for want of an amount.
      - name: n_without_genus
        description: Those of `n_languages` that are left out of the regression with relatives, for want of a genus.

  - name: resource_residuals
    description: "One row per model, data set, metric and language with an `own_slope`: its score beside what its text predicts."
    data_tests:
      - unique_key:
          name: resource_residuals_unique_key
          arguments: {columns: [model, dataset, metric, language]}
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - {name: dataset, description: "{{ doc('dataset') }}"}
      - name: metric
        description: The metric, as in `language_scores`.
      - {name: language, description: "{{ doc('language') }}"}
      - name: amount
        description: Its amount of text.
      - name: value
        description: Its score.
      - name: expected
        description: The fitted line at its amount, from its own text alone. A straight line can pass 0 or 1.
      - name: residual
        description: "`value` − `expected`. Positive is better than predicted, except for bits per byte."
