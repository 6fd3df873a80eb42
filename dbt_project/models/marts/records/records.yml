models:
  - name: models
    description: One row per model of the study.
    data_tests:
      - unique_key:
          name: models_unique_key
          arguments: {columns: [model]}
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - name: source
        description: Its hub id, folder, served model or answer files.
      - name: revision
        description: "The hub commit, the digest of the files that loading reads from its folder, or an endpoint's `revision`."
      - name: kind
        description: "`decoder`, `masked`, `encoder`, `encoder-decoder`, `tokenizer`, `endpoint` or `imported`; null if its entry has a mistake."
      - name: dtype
        description: The precision that it ran in, or both if its steps differ; null unless it ran here.
      - name: is_untrained
        description: Whether its weights are random.
      - name: seed
        description: The seed of those weights.
      - name: conditions
        description: "Its `system`, `template`, `examples`, `temperature`, `seed`, `options` and `steer`, where set, as JSON."
      - name: tags
        description: "The study's own labels for it, as JSON. Read one with `tags ->> 'step'`."
      - name: baseline
        description: The `baseline` that the study gives it. `language_differences` names the one that was used.

  - name: provenance
    description: "One row per model and asset, and one per data set: what it was made from, and how."
    data_tests:
      - unique_key:
          name: provenance_unique_key
          arguments: {columns: [model, asset], nullable: [model]}
    columns:
      - name: model
        description: "The model's name; null for a data set, which all models share."
      - name: asset
        description: "The asset, or the data set's key in the study."
      - name: source
        description: "The model's hub id, folder, served model or answer files; or the data set's name."
      - name: model_revision
        description: "The hub commit, the digest of the folder's files, or an endpoint's `revision`."
      - name: data_hashes
        description: The SHA-256 of each input file, as JSON.
      - name: settings
        description: All that the rows depend on, as JSON.
      - name: device
        description: Where the model ran.
      - name: dtype
        description: The precision that it ran in.
      - name: versions
        description: Versions of Glottoscope and the main libraries, as JSON.
      - name: seconds
        description: How long the step took, waiting for a device included.
      - name: n_rows
        description: Rows stored.
      - name: n_left_out
        description: Items left out.
      - name: left_out
        description: Their number by reason, as JSON.
      - name: details
        description: "What else the step noted, as JSON: variants used, columns ignored, credit and licence."
      - name: fingerprint
        description: "The digest of settings; Dagster's data version."
      - name: format_version
        description: The version of the storage format.
      - name: created_at
        description: When it was made, in UTC.

  - name: left_out
    description: One row per model, asset and reason for which something was not counted.
    data_tests:
      - unique_key:
          name: left_out_unique_key
          arguments: {columns: [model, asset, reason], nullable: [model]}
    columns:
      - name: model
        description: "The model's name; null for a data set, which all models share."
      - name: asset
        description: Where it was left out.
      - name: reason
        description: What was left out, and why.
      - name: n_items
        description: How many.

  - name: judge_exams
    description: >-
      One row per model whose answers a judge scored: the judge's result in the bundled, model-written exam.
    data_tests:
      - unique_key:
          name: judge_exams_unique_key
          arguments: {columns: [model]}
      - holds:
          name: judge_exams_were_passed
          arguments: {rule: "score between min_score and 1"}
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - name: judge
        description: "The judge's model."
      - name: score
        description: Share of exam answers that it judged right.
      - name: min_score
        description: The share that the study requires.
      - name: n_items
        description: Answers in the exam.
      - name: n_correct
        description: Those judged right.
      - name: n_unparsed
        description: Those whose verdict could not be read, which count as misses.
      - name: n_languages
        description: Languages in the exam.

  - name: analyses
    description: "One row per model and analysis: whether its results are here, and if not, how to get them."
    data_tests:
      - unique_key:
          name: analyses_unique_key
          arguments: {columns: [model, analysis]}
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - name: analysis
        description: "Its name, as under `analyses` in the study."
      - name: status
        description: >-
          `published`; `not applicable` to this model or study; `not possible`, when it would need weights that are
          gone; or `not current`, when it failed, is stale or has not run.
      - name: note
        description: What to do about it, or what a published analysis lacks.

  - name: build
    description: "One row: this build of the warehouse."
    data_tests:
      - unique_key:
          name: build_unique_key
          arguments: {columns: [fingerprint]}
    columns:
      - name: format_version
        description: The version of the storage format.
      - name: glottoscope_version
        description: The Glottoscope that built it.
      - name: fingerprint
        description: The digest of all that went into it.
      - name: built_at
        description: When, in UTC.
      - name: uses_sample_data
        description: >-
          Whether any of the bundled, model-written sample is in it. Figures from that are not findings.
