models:
  - name: language_similarity
    description: >-
      One row per model, unit, layer and ordered pair of languages: how close translations are in the hidden
      states.
    data_tests:
      - unique_key:
          name: language_similarity_unique_key
          arguments: {columns: [model, unit, layer, language_a, language_b]}
      - within:
          name: language_similarity_cosines_in_range
          arguments: {columns: [cosine, centered_cosine], low: -1, high: 1}
      - within:
          name: language_similarity_shares_in_range
          arguments: {columns: [retrieval]}
      - known_languages:
          name: language_similarity_known_languages
          arguments: {columns: [language_a]}
      - symmetric:
          name: language_similarity_symmetric
          arguments: {value: cosine, within: [model, unit, layer]}
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - name: unit
        description: "`word` or `sentence`."
      - {name: layer, description: "{{ doc('layer') }}"}
      - {name: language_a, description: "{{ doc('language_a') }}"}
      - {name: language_b, description: "{{ doc('language_b') }}"}
      - name: cosine
        description: "Mean over items of the cosine of the two languages' vectors."
      - name: centered_cosine
        description: "The same after subtracting the mean of all languages' mean vectors at that layer."
      - name: retrieval
        description: Share of items whose translation is strictly nearest in both directions.
      - name: n_items
        description: Items that both languages have.

  - name: probe_transfer
    description: >-
      One row per model, layer, source and target language: a part-of-speech probe trained on one, tested on
      the other.
    data_tests:
      - unique_key:
          name: probe_transfer_unique_key
          arguments: {columns: [model, layer, source_language, target_language]}
      - within:
          name: probe_transfer_shares_in_range
          arguments: {columns: [accuracy, majority_accuracy]}
      - known_languages:
          name: probe_transfer_known_languages
          arguments: {columns: [source_language, target_language]}
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - {name: layer, description: "{{ doc('layer') }}"}
      - name: source_language
        description: The language that the probe was trained on.
      - name: target_language
        description: The language whose test split it labelled.
      - name: accuracy
        description: Share of test words labelled right.
      - name: majority_accuracy
        description: "What always guessing the source's commonest label would get."
      - name: n_train
        description: Training words.
      - name: n_test
        description: Test words.
      - name: best_epoch
        description: The epoch with the lowest development loss, whose weights were kept.

  - name: tree_distances
    description: "One row per model, measure, layer, input and gold language: from induced trees to gold trees."
    data_tests:
      - unique_key:
          name: tree_distances_unique_key
          arguments: {columns: [model, measure, layer, input_language, gold_language]}
      - within:
          name: tree_distances_shares_in_range
          arguments: {columns: [normalized_distance, bracket_f1, left_branching_f1, right_branching_f1]}
      - known_languages:
          name: tree_distances_known_languages
          arguments: {columns: [input_language, gold_language]}
      - holds:
          name: tree_distances_f1_only_on_the_diagonal
          arguments: {rule: "distance >= 0 and baseline_distance >= 0 and (bracket_f1 is null or input_language = gold_language)"}
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - {name: measure, description: "{{ doc('measure') }}"}
      - {name: layer, description: "{{ doc('layer') }}"}
      - name: input_language
        description: The language that the model read.
      - name: gold_language
        description: The language of the gold trees of the same sentences.
      - name: distance
        description: Mean Zhang-Shasha distance at unit costs.
      - name: normalized_distance
        description: "The mean after dividing each by the two trees' total node count."
      - name: baseline_distance
        description: The mean distance of trees from random gaps.
      - name: excess_distance
        description: distance less baseline_distance; below 0 is nearer than chance.
      - name: bracket_f1
        description: Unlabelled span F1 against the gold tree, without punctuation; only where the two languages are the same.
      - name: left_branching_f1
        description: That of a left-branching tree.
      - name: right_branching_f1
        description: That of a right-branching tree.
      - name: n_sentences
        description: Sentences compared.

  - name: tree_examples
    description: >-
      One short sentence's induced and gold tree, per model, measure, layer and language. All are in the
      induced_trees Parquet.
    data_tests:
      - unique_key:
          name: tree_examples_unique_key
          arguments: {columns: [model, measure, layer, language]}
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - {name: measure, description: "{{ doc('measure') }}"}
      - {name: layer, description: "{{ doc('layer') }}"}
      - {name: language, description: "{{ doc('language') }}"}
      - name: sentence_id
        description: "The sentence's sent_id."
      - name: text
        description: The sentence.
      - name: induced_tree
        description: The induced tree, bracketed.
      - name: gold_tree
        description: The gold tree, bracketed.

  - name: typology_correlations
    description: >-
      One row per model, signal, layer, feature set, scope and language: does the model's distance between
      languages follow typology?
    data_tests:
      - unique_key:
          name: typology_correlations_unique_key
          arguments: {columns: [model, signal, layer, feature_set, scope, language], nullable: [layer, language]}
      - within:
          name: typology_correlations_r_in_range
          arguments: {columns: [r, r_low, r_high, r_surface, r_partial, r_partial_low, r_partial_high], low: -1, high: 1}
      - within:
          name: typology_correlations_shares_in_range
          arguments: {columns: [p_pearson, p_mantel, q_mantel, p_partial, q_partial]}
      - known_languages:
          name: typology_correlations_known_languages
          arguments: {columns: [language]}
      - holds:
          name: typology_correlations_every_r_is_tested
          arguments: {rule: "(r is null) = (p_pearson is null) and (r is null or signal = 'carry_over') = (p_mantel is null) and (p_mantel is null) = (q_mantel is null) and (r_partial_low is null) = (q_partial is null)"}
      - holds:
          name: typology_correlations_intervals_hold_their_figure
          arguments: {rule: "r between r_low - 1e-8 and r_high + 1e-8 and r_partial between r_partial_low - 1e-8 and r_partial_high + 1e-8"}
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - {name: signal, description: "{{ doc('signal') }}"}
      - name: layer
        description: "The layer; null for `rankc` and `carry_over`."
      - {name: feature_set, description: "{{ doc('feature_set') }}"}
      - name: scope
        description: >-
          `matrix` for all pairs; for probes and trees also `row` (one source or input language) and `column`.
      - name: language
        description: "The language of the row or column; null for `matrix`."
      - name: r
        description: >-
          Pearson's r with typological distance. Positive means that related languages are closer in the
          model. Shared subwords and scripts are part of it: see r_partial.
      - name: n_pairs
        description: Pairs with both distances.
      - {name: p_pearson, description: "{{ doc('p_pearson') }}"}
      - {name: p_mantel, description: "{{ doc('p_mantel') }}"}
      - name: q_mantel
        description: p_mantel after Benjamini-Hochberg, within a model, signal, feature set and scope.
      - {name: r_low, description: "{{ doc('low_over_languages') }}"}
      - {name: r_high, description: "{{ doc('high_over_languages') }}"}
      - name: r_surface
        description: "The r that the tokenizer gives with no model: that of the `subwords` control. For `carry_over`, that of the prompts' 4-grams."
      - name: r_partial
        description: >-
          r once the three surface controls are regressed out of both distances. Null with fewer than eight
          residual degrees of freedom, or if the controls leave no variance. For probes and trees, and from 20
          languages on, it is the lower of that and a fit with a term for each language.
      - {name: r_partial_low, description: "{{ doc('low_over_languages') }}"}
      - {name: r_partial_high, description: "{{ doc('high_over_languages') }}"}
      - name: p_partial
        description: One-sided p-value for r_partial above 0.03, from a jackknife over languages. Null where r_partial has no interval.
      - name: q_partial
        description: >-
          p_partial after Benjamini-Hochberg, like q_mantel. It does not allow for the number of models and signals;
          structure_headlines.q_study does.
      - {name: n_languages, description: "{{ doc('n_languages') }}"}

  - name: structure_headlines
    description: >-
      One row per model, signal and feature set: the figures that the terminal and the report open with, over
      all pairs of languages.
    data_tests:
      - unique_key:
          name: structure_headlines_unique_key
          arguments: {columns: [model, signal, feature_set]}
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - {name: signal, description: "{{ doc('signal') }}"}
      - {name: feature_set, description: "{{ doc('feature_set') }}"}
      - name: r_partial
        description: The median over layers of r_partial.
      - name: r
        description: The median over layers of r.
      - name: r_surface
        description: The r that the tokenizer gives with no model.
      - name: n_languages
        description: Languages behind these figures. Two scripts of a language count once.
      - name: n_layers
        description: Layers with an r; 1 for `rankc`.
      - name: n_layers_tested
        description: Those with a p_partial.
      - name: n_layers_significant
        description: Those whose r_partial is positive, with q_partial below 0.05.
      - name: lowest_q_partial
        description: Of the layers whose r_partial is positive. It does not allow for having tested several signals.
      - name: q_study
        description: >-
          lowest_q_partial times the number of signals of all models that were tested with this feature set, and 1 at
          most. Rest a claim that a model follows typology on this.

  - name: surface_distances
    description: >-
      One row per model, signal, control and ordered pair of languages: how far apart the signal's texts are
      without any weights.
    data_tests:
      - unique_key:
          name: surface_distances_unique_key
          arguments: {columns: [model, signal, control, language_a, language_b]}
      - within:
          name: surface_distances_distance_in_range
          arguments: {columns: [distance], high: 2}
      - symmetric:
          name: surface_distances_symmetric
          arguments: {value: distance, within: [model, signal, control]}
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - {name: signal, description: "{{ doc('signal') }}"}
      - name: control
        description: >-
          `subwords` (a random vector for each subword), `positions` (one for each position added) or `script`.
      - {name: language_a, description: "{{ doc('language_a') }}"}
      - {name: language_b, description: "{{ doc('language_b') }}"}
      - name: distance
        description: "1 − cosine; for `script`, 0 if both are mostly in one script, and otherwise 1."

  - name: correlation_differences
    description: >-
      One row per signal, feature set, metric and ordered pair of models: does one follow typology more than
      the other, on the pairs of languages that both have?
    data_tests:
      - unique_key:
          name: correlation_differences_unique_key
          arguments: {columns: [signal, feature_set, metric, model_a, model_b]}
      - within:
          name: correlation_differences_differences_in_range
          arguments: {columns: [difference, difference_low, difference_high], low: -2, high: 2}
    columns:
      - {name: signal, description: "{{ doc('signal') }}"}
      - {name: feature_set, description: "{{ doc('feature_set') }}"}
      - name: metric
        description: "`r` or `r_partial`."
      - name: model_a
        description: The first model.
      - name: model_b
        description: The second model.
      - name: value_a
        description: "The first model's median over its layers."
      - name: value_b
        description: "The second model's."
      - name: difference
        description: value_a less value_b.
      - {name: difference_low, description: "{{ doc('low_over_languages') }}"}
      - {name: difference_high, description: "{{ doc('high_over_languages') }}"}
      - {name: n_languages, description: "{{ doc('n_languages') }}"}
      - {name: is_same_precision, description: "{{ doc('is_same_precision') }}"}

  - name: probe_tree_correlations
    description: "One row per model, measure and layer: do probes transfer worse where trees are further apart?"
    data_tests:
      - unique_key:
          name: probe_tree_correlations_unique_key
          arguments: {columns: [model, measure, layer]}
      - within:
          name: probe_tree_correlations_r_in_range
          arguments: {columns: [r, r_excess], low: -1, high: 1}
      - within:
          name: probe_tree_correlations_shares_in_range
          arguments: {columns: [p_pearson, p_mantel, p_mantel_excess]}
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - {name: measure, description: "{{ doc('measure') }}"}
      - {name: layer, description: "{{ doc('layer') }}"}
      - name: r
        description: >-
          Pearson's r between 1 − probe accuracy and tree distance, over ordered pairs of different languages.
      - name: n_pairs
        description: Pairs with both.
      - {name: p_pearson, description: "{{ doc('p_pearson') }}"}
      - {name: p_mantel, description: "{{ doc('p_mantel') }}"}
      - name: r_excess
        description: r with the distance less its random baseline.
      - name: p_mantel_excess
        description: The p_mantel of r_excess.
      - {name: n_languages, description: "{{ doc('n_languages') }}"}
