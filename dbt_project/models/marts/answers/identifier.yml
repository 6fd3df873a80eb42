models:
  - name: identifier_recall
    description: >-
      One row per model, data set and language that our identifier read: how well it labels reference text in
      that language. Of two scripts, the row shows the better known.
    data_tests:
      - unique_key:
          name: identifier_recall_unique_key
          arguments: {columns: [model, dataset, language]}
      - within:
          name: identifier_recall_shares_in_range
          arguments: {columns: [language_recall, genus_recall]}
    columns:
      - &model {name: model, description: "{{ doc('model') }}"}
      - &dataset {name: dataset, description: "{{ doc('dataset') }}"}
      - &language {name: language, description: "{{ doc('language') }}"}
      - &identifier
        name: identifier
        description: "The identifier's name."
      - name: n_prompts
        description: Reference sentences behind the two shares; 0 if there are none.
      - &language_recall
        name: language_recall
        description: Share of them that it counts, and puts in the right language; null if there are none.
      - &genus_recall
        name: genus_recall
        description: Share that it puts in the right genus.
      - &is_language_recognised
        name: is_language_recognised
        description: >-
          language_recall is 0.8 or more, or without reference text, the identifier has a label for the language.
          Otherwise language_fidelity and the pass rates leave the language out.
      - &is_genus_recognised
        name: is_genus_recognised
        description: The same by genus_recall, for genus_fidelity, family_fidelity and genus_confusion.

  - name: identifier_recall_by_script
    description: >-
      The same for each script that a language is asked in, which is what the figures use. It also covers responses
      with an imported label, whose lines the built-in identifier reads.
    data_tests:
      - unique_key:
          name: identifier_recall_by_script_unique_key
          arguments: {columns: [model, dataset, language, script, identifier], nullable: [script]}
    columns:
      - *model
      - *dataset
      - *language
      - name: script
        description: "The script that the prompt's code names or implies."
      - *identifier
      - name: n_sentences
        description: Reference sentences behind the two shares; 0 if there are none.
      - *language_recall
      - *genus_recall
      - *is_language_recognised
      - *is_genus_recognised
      - name: is_taken_for_english
        description: Over a fifth of them are labelled English, so that english_share leaves the language out.
