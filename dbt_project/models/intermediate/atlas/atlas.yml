models:
  - name: int_prompt_keys
    description: "One row per prompt code: its language's key in the profile and the links, which tells scripts apart."
  - name: int_language_outcomes
    description: "One row per model, data set and language: the counts behind its accuracy and fidelity."
  - name: int_profile_pairs
    description: "One row per model, data set, outcome, figure and language: the two values that are correlated."
  - name: int_profile_intervals
    description: The intervals of `profile_correlations`, from a bootstrap over genera.
  - name: int_pair_excess
    description: "One row per model, data set and pair of languages: the pair's part in `genus_lift`."
  - name: int_link_pairs
    description: "One row per model, behaviour, pair of languages and layer: the behaviour, and the pair's distance."
  - name: int_link_r
    description: The plain r of `geometry_links`.
  - name: int_unknown_shares
    description: "One row per model, data set and language: the share of its characters in unknown tokens."
