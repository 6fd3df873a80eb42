models:
  - name: tokenizer_costs
    description: "One row per model and language: how many subwords the study's sentences take."
    data_tests:
      - unique_key:
          name: tokenizer_costs_unique_key
          arguments: {columns: [model, language]}
      - within:
          name: tokenizer_costs_shares_in_range
          arguments: {columns: [unknown_share]}
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - {name: language, description: "{{ doc('language') }}"}
      - name: script
        description: The script of most of the sentences' letters, by its ISO 15924 code.
      - name: n_tokens
        description: Subwords, without special tokens.
      - name: premium
        description: Its subwords ÷ English's. Null without English, or if over 10% of either's characters are in unknown tokens.
      - name: unknown_share
        description: The share of characters that fall in unknown tokens.
      - name: n_sentences
        description: Sentences counted.

  - name: language_modeling
    description: "One row per decoder and language: how well it predicts the study's sentences."
    data_tests:
      - unique_key:
          name: language_modeling_unique_key
          arguments: {columns: [model, language]}
      - within:
          name: language_modeling_is_not_negative
          arguments: {columns: [bits_per_byte, information_parity], high: 1000000000}
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - {name: language, description: "{{ doc('language') }}"}
      - name: bits_per_byte
        description: "The bits that the model needs for the sentences ÷ their UTF-8 bytes; null if over 10% of the characters are in unknown tokens. A script that takes three bytes a letter looks better by it: compare languages by information_parity."
      - name: information_parity
        description: The mean over sentences of the bits for the English one ÷ those for this one. 1 is as well as English; null without English.
      - name: n_sentences
        description: Sentences scored.

  - name: english_alignment
    description: "One row per model, layer and language: how well its sentences line up with the English ones."
    data_tests:
      - unique_key:
          name: english_alignment_unique_key
          arguments: {columns: [model, layer, language]}
      - within:
          name: english_alignment_shares_in_range
          arguments: {columns: [mexa]}
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - {name: layer, description: "{{ doc('layer') }}"}
      - {name: language, description: "{{ doc('language') }}"}
      - name: mexa
        description: The share of sentences that are strictly nearest to their English translation, and it to them. Null without English, or with one sentence.
      - name: n_items
        description: "Sentences compared: the first 100, or all if there are fewer. Fewer make the task easier."

  - name: language_profile
    description: "One row per model and language: the main figure of every table. What was not measured is null."
    data_tests:
      - unique_key:
          name: language_profile_unique_key
          arguments: {columns: [model, language]}
      - within:
          name: language_profile_shares_in_range
          arguments: {columns: [mexa_max, accuracy, language_fidelity, genus_fidelity, fact_accuracy]}
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - {name: language, description: "{{ doc('language') }}"}
      - name: name
        description: Its English name.
      - name: genus
        description: Its genus.
      - name: family
        description: Its family.
      - name: script
        description: The script of its sentences, or else of its prompts.
      - name: amount
        description: Its amount of text, from `language_resources`.
      - name: n_tokens
        description: The subwords of its sentences.
      - name: premium
        description: Its subwords ÷ English's. Null without English, or if over 10% of either's characters are in unknown tokens.
      - name: unknown_share
        description: The share of characters that fall in unknown tokens.
      - name: bits_per_byte
        description: The bits that the model needs for the sentences ÷ their UTF-8 bytes; null if over 10% of the characters are in unknown tokens.
      - name: information_parity
        description: The mean over sentences of the bits for the English one ÷ those for this one. 1 is as well as English; null without English.
      - name: mexa_max
        description: Alignment with English at the best layer.
      - name: mexa_mean
        description: Its mean over layers.
      - name: english_word_cosine
        description: The median over layers of the centred cosine with English words.
      - name: english_sentence_cosine
        description: The same for sentences.
      - name: english_retrieval
        description: Sentence retrieval with English at the best layer.
      - name: probe_accuracy
        description: The median over layers for a probe trained on this language.
      - name: english_probe_accuracy
        description: The same for a probe trained on English.
      - name: attention_f1
        description: The median over layers of the bracket F1 of attention trees.
      - name: hidden_f1
        description: The same for trees from hidden states.
      - name: english_rankc
        description: RankC with English.
      - name: accuracy
        description: The share of scored answers that are correct, over all of `datasets`.
      - name: language_fidelity
        description: The share of counted answers that are in this language.
      - name: genus_fidelity
        description: The share in its genus.
      - name: fact_accuracy
        description: The share of facts whose right candidate ranks first.
      - name: n_accuracy
        description: The answers behind `accuracy`.
      - name: n_language_fidelity
        description: The answers behind `language_fidelity`.
      - name: datasets
        description: The question sets that it was asked in. Compare only languages with the same; `fidelity_by_language` has each set apart.
      - name: syntax_distance
        description: URIEL's syntax distance from English; null unless English is in the study, and with fewer than 30 features known for both.
      - name: phonology_distance
        description: URIEL's phonology distance from English; null unless English is in the study.
      - name: inventory_distance
        description: URIEL's inventory distance from English; null unless English is in the study.
      - name: geography_distance
        description: URIEL's geography distance from English; null unless English is in the study.
      - name: genealogy_distance
        description: URIEL's genealogy distance from English; null unless English is in the study.

  - name: profile_correlations
    description: "One row per model, data set, outcome and figure: whether the figure goes with the outcome across languages other than English."
    data_tests:
      - unique_key:
          name: profile_correlations_unique_key
          arguments: {columns: [model, dataset, outcome, figure]}
      - within:
          name: profile_correlations_r_in_range
          arguments: {columns: [r, r_low, r_high, r_partial], low: -1}
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - {name: dataset, description: "{{ doc('dataset') }}"}
      - name: outcome
        description: "`accuracy`, `language_fidelity` or `genus_fidelity`, which leaves out the Germanic languages."
      - name: figure
        description: "`amount`, `premium`, `information_parity`, `mexa_max`, `is_latin_script`, `syntax_distance` or `genealogy_distance`."
      - name: r
        description: Spearman's r. The figures go with each other too, so it does not show a cause.
      - name: r_low
        description: Lower end of the 95% interval, from a bootstrap over whole genera; null with fewer than eight, or if all but five or fewer share one value of the figure or the outcome.
      - name: r_high
        description: Upper end of that interval.
      - name: n_languages
        description: Languages that have both values. Two scripts of a language count twice, and are drawn together.
      - name: n_genera
        description: Their genera. A language without one counts as its own.
      - name: r_partial
        description: Spearman's r once the amount of text is allowed for, over the languages that have one. Null for `amount` itself.
      - name: r_partial_low
        description: Lower end of its 95% interval, found as `r_low` is.
      - name: r_partial_high
        description: Upper end of that interval.
      - name: n_languages_partial
        description: Languages that also have an amount.

  - name: geometry_links
    description: "One row per model, behaviour and layer: whether languages whose sentences lie close share more of the behaviour."
    data_tests:
      - unique_key:
          name: geometry_links_unique_key
          arguments: {columns: [model, behaviour, layer]}
      - within:
          name: geometry_links_r_in_range
          arguments: {columns: [r, r_partial], low: -1}
      - within:
          name: geometry_links_p_in_range
          arguments: {columns: [p_partial, q_partial]}
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - name: behaviour
        description: "`rankc`; `carry_over`, the pair's excess behind genus_lift; or `drift`, the share of answers to one language given in the other, compared within each target."
      - {name: layer, description: "{{ doc('layer') }}"}
      - name: r
        description: "Pearson's r with the centred sentence distance. The sign is turned: positive means that nearer languages share more."
      - name: r_partial
        description: The same beyond the surface controls.
      - name: p_partial
        description: The one-sided p-value for r_partial above 0.03, from a jackknife over languages.
      - name: q_partial
        description: The Benjamini-Hochberg value among the model's layers, for this behaviour.
      - name: n_pairs
        description: Pairs of languages. For `drift`, each direction is one.
      - {name: n_languages, description: "{{ doc('n_languages') }}"}
