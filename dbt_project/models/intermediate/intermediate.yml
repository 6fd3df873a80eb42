models:
  - name: int_wals_genera
    description: The genus that WALS gives each language, directly or through a macrolanguage.

  - name: int_clade_genera
    description: "The genus that each language's nearest relatives in WALS agree on."

  - name: int_feature_distances
    description: "Distances between URIEL's feature vectors."

  - name: int_genealogy_distances
    description: "Distances between URIEL's family vectors."

  - name: int_own_distances
    description: "The study's own distances, for every pair of its languages."

  - name: int_language_matches
    description: Whether one identified language counts as the language asked for.

  - name: int_candidate_genera
    description: The genus that all candidate languages of an unclear text share.

  - name: int_outcomes
    description: What each response counts as, by its kind and after the identifier check.
    data_tests:
      - counts_every_answer:
          name: int_outcomes_counts_every_answer
          arguments: {count: "count(*)"}

  - name: int_fidelity
    description: Fidelity, accuracy and the other shares, with their intervals, per model, genus and language.

  - name: int_verdicts
    description: Every verdict, from answers and ranked facts.
    data_tests:
      - unique_key:
          name: int_verdicts_unique_key
          arguments: {columns: [model, dataset, prompt_code, question_id]}

  - name: int_kept_codes
    description: The prompt codes kept at each threshold.

  - name: int_switch_statistics
    description: Bootstrap intervals on the switch scores, and the genus lift.

  - name: int_outcome_grids
    description: "Each model's outcomes and verdicts, packed so that they are quickly set beside another's."

  - name: int_model_pairs
    description: Each pair of models, once.

  - name: int_model_differences
    description: Paired differences in fidelity, accuracy and switch scores.

  - name: int_surface_controls
    description: The three surface controls of each signal and ordered pair of languages.

  - name: int_signals
    description: Every model-side distance between two languages, with its surface controls.
    data_tests:
      - holds:
          name: int_signals_have_their_controls
          arguments: {rule: "distance is null or script is not null"}

  - name: int_carry_over_signal
    description: The carry-over between two languages as a distance, with its surface controls.
    data_tests:
      - holds:
          name: int_carry_over_signal_has_its_controls
          arguments: {rule: "distance is null or script is not null"}

  - name: int_signal_tests
    description: "The tests, the intervals and the partial r of each signal's correlations with typology."

  - name: int_carry_over_tests
    description: The same for the carry-over.

  - name: int_correlation_differences
    description: "Paired differences between two models' correlations with typology."

  - name: int_typology_r
    description: "Pearson's r between each signal and each typological distance."

  - name: int_probe_tree_pairs
    description: Probe error beside tree distance, per pair of languages.

  - name: int_probe_tree_r
    description: "Pearson's r between probe error and tree distance."
