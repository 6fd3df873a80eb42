models:
  - name: stg_answers
    description: Each generation with its kind, its language and its verdict.

  - name: stg_stamps
    description: The stamp of each partition and corpus, typed.
