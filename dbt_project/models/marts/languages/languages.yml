models:
  - name: languages
    description: One row per language that the study measures, or that the identifier named for a response or for reference text.
    data_tests:
      - unique_key:
          name: languages_unique_key
          arguments: {columns: [language]}
      - holds:
          name: languages_genus_has_family_and_source
          arguments: {rule: "(genus is null) = (family is null) and (genus is null) = (genus_source is null)"}
    columns:
      - {name: language, description: "{{ doc('language') }}"}
      - name: name
        description: Its English name.
      - name: iso639_3
        description: Its ISO 639-3 code.
      - name: macrolanguage
        description: The macrolanguage that it is a member of, if any.
      - name: genus
        description: Its genus, as WALS names it; null if unknown.
      - name: family
        description: Its family. For creoles, sign languages and constructed languages, the genus.
      - name: genus_source
        description: >-
          `wals`; `wals_macrolanguage` (through a macrolanguage, member or synonym); `wals_ambiguous` (WALS
          has two genera, and the commoner is used); `supplement`; or `uriel_inferred`. With the bundled genus
          table, `starter` stands for `wals`.

  - name: genus_inference
    description: "One row: the leave-one-out test of inferring a genus from URIEL's family tree."
    data_tests:
      - within:
          name: genus_inference_shares_in_range
          arguments: {columns: [accuracy]}
    columns:
      - name: n_tested
        description: Languages of the genus table for which the rule, without their own entry, names a genus.
      - name: n_correct
        description: Those for which it names the right one.
      - name: accuracy
        description: n_correct over n_tested.
      - name: is_used
        description: >-
          Whether the rule passed (97% of 1,000 or more), and so classifies languages that WALS lacks.

  - name: typological_distances
    description: One row per feature set and ordered pair of studied languages.
    data_tests:
      - unique_key:
          name: typological_distances_unique_key
          arguments: {columns: [feature_set, language_a, language_b]}
      - holds:
          name: typological_distances_are_angles_unless_the_study_gave_them
          arguments: {rule: "distance between 0 and if(n_features is null, 1e100, 1)"}
      - known_languages:
          name: typological_distances_known_languages
          arguments: {columns: [language_a]}
      - symmetric:
          name: typological_distances_symmetric
          arguments: {value: distance, within: [feature_set]}
    columns:
      - {name: feature_set, description: "{{ doc('feature_set') }}"}
      - {name: language_a, description: "{{ doc('language_a') }}"}
      - {name: language_b, description: "{{ doc('language_b') }}"}
      - name: distance
        description: >-
          (2/π)·arccos of the cosine over the features known for both, null below 10 of them; or the study's own
          figure.
      - name: n_features
        description: Features known for both languages; null for the study's own distances.
