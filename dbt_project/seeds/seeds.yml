seeds:
  - name: genus_supplement
    description: Genus and family of languages that WALS lacks. Model-written, with a reason for each.
    config:
      column_types: {language: varchar, genus: varchar, family: varchar, reason: varchar}
    data_tests:
      - unique_key:
          name: genus_supplement_unique_key
          arguments: {columns: [language]}

  - name: creoles
    description: Creoles and pidgins, which WALS treats as one genus. The list is model-written.
    config:
      column_types: {language: varchar, name: varchar}
    data_tests:
      - unique_key:
          name: creoles_unique_key
          arguments: {columns: [language]}
