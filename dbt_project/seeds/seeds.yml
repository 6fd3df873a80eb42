seeds:
  - name: genus_supplement
    description: Genus and family of languages that WALS lacks. Model-written, with a reason for each.
    config:
      column_types: {language: varchar, genus: varchar, family: varchar, reason: varchar}
    data_tests:
      - unique_key:
          name: genus_supplement_unique_key
          arguments: {columns: [language]}
