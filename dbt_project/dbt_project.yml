# Glottoscope copies this project into the workspace, and adds the sources that the analyses declare.
name: glottoscope
profile: glottoscope
query-comment: null

flags:
  send_anonymous_usage_stats: false
  use_colors: false

# The schema `work` is not published. Marts are, and so are the study's own models, which are copied to models/own.
# Our models that cost more with each language model set `by_model` themselves: see macros/materializations.
models:
  glottoscope:
    +materialized: table
    +persist_docs: {relation: true, columns: true}
    staging:
      +schema: work
      +materialized: draft_table
      +persist_docs: {relation: false, columns: false}
    intermediate:
      +schema: work
      +materialized: draft_table
      +persist_docs: {relation: false, columns: false}
    marts:
      +materialized: draft_table

seeds:
  +schema: work
  # The fast way reads a seed from the folder that it was first parsed in, which may be another workspace's.
  +fast: false

vars:
  # A q-value below this is significant.
  alpha: 0.05
  # A typological distance needs this many features known in both languages.
  min_shared_features: 10
  # The identifier must count this share of a language's reference sentences, and get them right.
  min_identifier_recall: 0.8
  # With more of a language's responses cut off than this, the terminal and the report open with a warning.
  max_cut_off_share: 0.1
  # With more of a language's characters in unknown tokens than this, it only looks cheap and easy.
  max_unknown_share: 0.1
  # Genera are inferred from URIEL only if the rule is this accurate on languages that WALS classifies.
  min_inference_accuracy: 0.97
  min_inference_tests: 1000
  # The rule looks at the smallest clade with this many WALS languages. With 1 it falls short of that accuracy.
  min_relatives: 2
