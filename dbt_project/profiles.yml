glottoscope:
  target: build
  outputs:
    build:
      type: duckdb
      # In the folder that dbt is started from. Glottoscope puts the schema `raw` into it first.
      path: draft.duckdb
      threads: 1
      # `settings` would be set anew for each table and test.
      config_options:
        memory_limit: 2GB
        # The study's own models find the files of its `sql` folder here.
        file_search_path: sql
