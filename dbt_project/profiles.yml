glottoscope:
  target: build
  outputs:
    build:
      type: duckdb
      # In the folder that dbt is started from, beside the `raw` schema that Glottoscope has put there.
      path: draft.duckdb
      threads: 1
      settings:
        memory_limit: 2GB
