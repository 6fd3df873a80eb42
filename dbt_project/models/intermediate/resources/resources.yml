models:
  - name: int_genera
    description: "One row per language in the results or with an amount of text: its genus and family."
  - name: int_studied_scripts
    description: "One row per studied language: the script that it was measured in."
  - name: int_own_amounts
    description: "One row per language and row of the resource table that counts as its own text."
  - name: int_resource_points
    description: "One row per model, data set, metric and language: its score, and the two regressors."
  - name: int_resource_fits
    description: The slopes of `resource_effects`.
  - name: int_slope_tests
    description: Their intervals and p-values, from resampling whole genera.
  - name: int_resource_tests
    description: The same with q-values, which allow for all models.
