models:
  - name: responses
    description: >-
      One row per model, data set, prompt code and question: the response, its language and its verdict.
    data_tests:
      - unique_key:
          name: responses_unique_key
          arguments: {columns: [model, dataset, prompt_code, question_id]}
      - counts_every_answer:
          name: responses_counts_every_answer
          arguments: {count: "count(*)"}
      - known_languages:
          name: responses_known_languages
          arguments: {columns: [language, response_language]}
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - {name: dataset, description: "{{ doc('dataset') }}"}
      - name: prompt_code
        description: "The file's own code for the prompt's language, such as `iw` or `zh-TW`."
      - name: question_id
        description: "The question's id, the same in every language."
      - {name: language, description: "{{ doc('language') }}"}
      - name: prompt_genus
        description: "The genus of the prompt's language."
      - name: prompt
        description: The text that was asked; null for imported answers without one.
      - name: response
        description: "The model's text, unchanged; null if only a label or verdict was imported."
      - name: is_truncated
        description: Whether max_new_tokens cut the response short; null if imported.
      - name: label
        description: "The response's language as the identifier or the answer file wrote it."
      - name: label_source
        description: "`imported`, or the identifier's name; null with neither response nor label."
      - name: response_language
        description: "The key of the response's language; null if unidentified."
      - name: response_genus
        description: "The genus of the response's language; null if unidentified or unknown."
      - name: is_prompt_checked
        description: Whether the identifier read the prompt too, for the identifier check.
      - name: identified_prompt_language
        description: What the identifier took the prompt for.
      - name: is_correct
        description: The verdict; null if unscored.
      - name: verdict_source
        description: "`imported`, `gold` or `judge`."
      - name: verdict_reply
        description: "The judge's or the answer file's own words."

  - name: fidelity_by_model
    description: >-
      One row per model and data set: does it answer in the language, or at least the genus, that it was asked
      in?
    data_tests:
      - unique_key:
          name: fidelity_by_model_unique_key
          arguments: {columns: [model, dataset]}
      - within:
          name: fidelity_by_model_shares_in_range
          arguments: {columns: [language_fidelity, genus_fidelity, genus_fidelity_all, family_fidelity, accuracy, english_share, unidentified_share]}
      - counts_every_answer:
          name: fidelity_by_model_counts_every_answer
          arguments: {count: "sum(n_prompts)"}
      - holds:
          name: fidelity_by_model_figures_are_ordered
          arguments: {rule: "genus_fidelity <= family_fidelity and genus_fidelity_low <= genus_fidelity_high"}
    columns:
      - &model {name: model, description: "{{ doc('model') }}"}
      - &dataset {name: dataset, description: "{{ doc('dataset') }}"}
      - &n_prompts
        name: n_prompts
        description: All prompts.
      - &language_fidelity
        name: language_fidelity
        description: >-
          Share answered in the prompt's language, among prompts whose language the identifier recognises.
      - &n_language_fidelity
        name: n_language_fidelity
        description: Prompts behind language_fidelity.
      - &genus_fidelity
        name: genus_fidelity
        description: "Share answered in the prompt's genus, among prompts whose genus the identifier recognises."
      - &n_genus_fidelity
        name: n_genus_fidelity
        description: Prompts behind genus_fidelity, english_share and unidentified_share.
      - &genus_fidelity_all
        name: genus_fidelity_all
        description: Genus fidelity without the identifier check, as in Table 1 of the genus paper.
      - &n_genus_fidelity_all
        name: n_genus_fidelity_all
        description: "Prompts behind genus_fidelity_all: those with a response or a label."
      - &family_fidelity
        name: family_fidelity
        description: "Share answered in the prompt's family, among the prompts behind genus_fidelity."
      - &n_family_fidelity
        name: n_family_fidelity
        description: Prompts behind family_fidelity.
      - &accuracy
        name: accuracy
        description: Share of scored answers that are correct; null without verdicts, gold answers or a judge.
      - &n_accuracy
        name: n_accuracy
        description: Answers with a verdict.
      - &english_share
        name: english_share
        description: Share answered in English, English prompts included.
      - &unidentified_share
        name: unidentified_share
        description: Share of responses that are empty or in no identified language.
      - &language_fidelity_low {name: language_fidelity_low, description: "{{ doc('low') }}"}
      - &language_fidelity_high {name: language_fidelity_high, description: "{{ doc('high') }}"}
      - &genus_fidelity_low {name: genus_fidelity_low, description: "{{ doc('low') }}"}
      - &genus_fidelity_high {name: genus_fidelity_high, description: "{{ doc('high') }}"}
      - &genus_fidelity_all_low {name: genus_fidelity_all_low, description: "{{ doc('low') }}"}
      - &genus_fidelity_all_high {name: genus_fidelity_all_high, description: "{{ doc('high') }}"}
      - &family_fidelity_low {name: family_fidelity_low, description: "{{ doc('low') }}"}
      - &family_fidelity_high {name: family_fidelity_high, description: "{{ doc('high') }}"}
      - &accuracy_low {name: accuracy_low, description: "{{ doc('low') }}"}
      - &accuracy_high {name: accuracy_high, description: "{{ doc('high') }}"}

  - name: fidelity_by_genus
    description: One row per model, data set and genus of the prompt.
    data_tests:
      - unique_key:
          name: fidelity_by_genus_unique_key
          arguments: {columns: [model, dataset, genus], nullable: [genus]}
      - within:
          name: fidelity_by_genus_shares_in_range
          arguments: {columns: [language_fidelity, genus_fidelity, genus_fidelity_all, family_fidelity, accuracy, english_share, unidentified_share]}
      - counts_every_answer:
          name: fidelity_by_genus_counts_every_answer
          arguments: {count: "sum(n_prompts)"}
      - holds:
          name: fidelity_by_genus_figures_are_ordered
          arguments: {rule: "genus_fidelity <= family_fidelity and genus_fidelity_low <= genus_fidelity_high"}
    columns:
      - *model
      - *dataset
      - name: genus
        description: "The prompt's genus; null gathers the languages whose genus is unknown."
      - *n_prompts
      - *language_fidelity
      - *n_language_fidelity
      - *genus_fidelity
      - *n_genus_fidelity
      - *genus_fidelity_all
      - *n_genus_fidelity_all
      - *family_fidelity
      - *n_family_fidelity
      - *accuracy
      - *n_accuracy
      - *english_share
      - *unidentified_share
      - *language_fidelity_low
      - *language_fidelity_high
      - *genus_fidelity_low
      - *genus_fidelity_high
      - *genus_fidelity_all_low
      - *genus_fidelity_all_high
      - *family_fidelity_low
      - *family_fidelity_high
      - *accuracy_low
      - *accuracy_high

  - name: fidelity_by_language
    description: One row per model, data set and language of the prompt.
    data_tests:
      - unique_key:
          name: fidelity_by_language_unique_key
          arguments: {columns: [model, dataset, language]}
      - within:
          name: fidelity_by_language_shares_in_range
          arguments: {columns: [language_fidelity, genus_fidelity, genus_fidelity_all, family_fidelity, accuracy, english_share, unidentified_share]}
      - counts_every_answer:
          name: fidelity_by_language_counts_every_answer
          arguments: {count: "sum(n_prompts)"}
      - holds:
          name: fidelity_by_language_figures_are_ordered
          arguments: {rule: "genus_fidelity <= family_fidelity and genus_fidelity_low <= genus_fidelity_high"}
      - known_languages:
          name: fidelity_by_language_known_languages
          arguments: {columns: [language]}
    columns:
      - *model
      - *dataset
      - {name: language, description: "{{ doc('language') }}"}
      - *n_prompts
      - *language_fidelity
      - *n_language_fidelity
      - *genus_fidelity
      - *n_genus_fidelity
      - *genus_fidelity_all
      - *n_genus_fidelity_all
      - *family_fidelity
      - *n_family_fidelity
      - *accuracy
      - *n_accuracy
      - *english_share
      - *unidentified_share
      - *language_fidelity_low
      - *language_fidelity_high
      - *genus_fidelity_low
      - *genus_fidelity_high
      - *genus_fidelity_all_low
      - *genus_fidelity_all_high
      - *family_fidelity_low
      - *family_fidelity_high
      - *accuracy_low
      - *accuracy_high

  - name: genus_confusion
    description: >-
      One row per model, data set, prompt genus and response genus, over the prompts behind genus_fidelity.
    data_tests:
      - unique_key:
          name: genus_confusion_unique_key
          arguments: {columns: [model, dataset, prompt_genus, response_genus], nullable: [prompt_genus, response_genus]}
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - {name: dataset, description: "{{ doc('dataset') }}"}
      - name: prompt_genus
        description: The genus that was asked in; null if unknown.
      - name: response_genus
        description: The genus that was answered in; null if unidentified or unknown.
      - name: n_responses
        description: How often.
      - name: share
        description: "Their share of the prompt genus's responses."

  - name: identifier_recall
    description: >-
      One row per model, data set and language: how often the identifier gets the prompts themselves right.
    data_tests:
      - unique_key:
          name: identifier_recall_unique_key
          arguments: {columns: [model, dataset, language]}
      - within:
          name: identifier_recall_shares_in_range
          arguments: {columns: [language_recall, genus_recall]}
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - {name: dataset, description: "{{ doc('dataset') }}"}
      - {name: language, description: "{{ doc('language') }}"}
      - name: identifier
        description: "The identifier's name."
      - name: n_prompts
        description: Prompts that it read.
      - name: language_recall
        description: Share that it put in the right language.
      - name: genus_recall
        description: Share that it put in the right genus.
      - name: is_language_recognised
        description: language_recall is a half or more; otherwise language_fidelity leaves the language out.
      - name: is_genus_recognised
        description: genus_recall is a half or more; otherwise the other checked figures leave it out.
