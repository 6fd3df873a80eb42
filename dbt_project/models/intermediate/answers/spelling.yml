models:
  - name: int_scored_prompts
    description: The script and the prompt behind each verdict.
  - name: int_spelling
    description: "One row per model, data set and pair of prompt codes: the script that they share, and their prompts' overlap."
