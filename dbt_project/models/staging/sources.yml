# Glottoscope creates this schema in the draft database before dbt starts: see glottoscope/warehouse/sources.py.
sources:
  - name: raw
    tables:
      - {name: generations, config: {meta: {dagster: {asset_key: [generations]}}}}
      - {name: response_languages, config: {meta: {dagster: {asset_key: [response_languages]}}}}
      - {name: verdicts, config: {meta: {dagster: {asset_key: [verdicts]}}}}
      - {name: fact_rankings, config: {meta: {dagster: {asset_key: [fact_rankings]}}}}
      - {name: pair_similarities, config: {meta: {dagster: {asset_key: [pair_similarities]}}}}
      - {name: probe_results, config: {meta: {dagster: {asset_key: [probe_results]}}}}
      - {name: induced_trees, config: {meta: {dagster: {asset_key: [induced_trees]}}}}
      - {name: tree_comparisons, config: {meta: {dagster: {asset_key: [tree_comparisons]}}}}
      - {name: similarity_controls, config: {meta: {dagster: {asset_key: [similarity_controls]}}}}
      - {name: probe_controls, config: {meta: {dagster: {asset_key: [probe_controls]}}}}
      - {name: tree_controls, config: {meta: {dagster: {asset_key: [tree_controls]}}}}
      - {name: fact_controls, config: {meta: {dagster: {asset_key: [fact_controls]}}}}
      - {name: distances, config: {meta: {dagster: {asset_key: [distances]}}}}
      - {name: treebanks, config: {meta: {dagster: {asset_key: [treebanks]}}}}
      - {name: wals, config: {meta: {dagster: {asset_key: [wals]}}}}
      - {name: uriel_features, config: {meta: {dagster: {asset_key: [uriel]}}}}
      - {name: uriel_clades, config: {meta: {dagster: {asset_key: [uriel]}}}}
      - {name: identifier_reference, config: {meta: {dagster: {asset_key: [study]}}}}
      - {name: language_codes, config: {meta: {dagster: {asset_key: [study]}}}}
      - {name: prompt_languages, config: {meta: {dagster: {asset_key: [questions]}}}}
      - {name: models, config: {meta: {dagster: {asset_key: [study]}}}}
      - {name: thresholds, config: {meta: {dagster: {asset_key: [study]}}}}
      - {name: stamps, config: {meta: {dagster: {asset_key: [study]}}}}
      - {name: statuses, config: {meta: {dagster: {asset_key: [study]}}}}
      - {name: builds, config: {meta: {dagster: {asset_key: [study]}}}}
