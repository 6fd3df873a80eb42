# The starter study: two small models on a bundled, model-written sample. It shows the pipeline; its figures are
# not findings. It downloads the two models (0.8 GB) and takes a few minutes on two cores.

models:
  - name: smollm2
    hub: HuggingFaceTB/SmolLM2-135M-Instruct   # a hub id or a folder; `revision` pins a commit
  - name: minilm
    hub: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
  # - {name: blank, hub: openai-community/gpt2, untrained: true, seed: 1}   # random weights, as a control
  # - name: served                             # any OpenAI-compatible server
  #   endpoint: {url: "http://127.0.0.1:8000/v1", model: qwen, key_env: MY_KEY}
  # - name: imported                           # answers made elsewhere, joined on id and language
  #   answers: [labels.csv, verdicts.csv]
  # - name: evaluated                          # or with settings, as for another tool's output
  #   answers: [{path: lm-eval-output/, filter: flexible-extract}]

# Each is `starter`, a catalogue name, or a path relative to this file. An analysis runs when its key is here.
data:
  words: starter       # northeuralex
  sentences: starter   # flores200, pud
  pos: starter         # linspector, pud
  treebanks: starter   # pud
  questions: starter   # multiq
  facts: starter       # bmlama53
  wals: starter        # wals, the default

max_new_tokens: 48     # the default is 256
thresholds: [1, 3, 6]  # correct answers that a language needs in the switch tables; the default is [20, 50, 100]

# languages: [en, es, no]    # omitted: all in each data set
# limit: 200                 # the first N items of each data set; or per data set, {sentences: 2000}
# max_reasoning_tokens: 4096 # for a model that reasons before it answers, beside max_new_tokens
# dtype: auto                # bfloat16 on a GPU, float32 on a CPU; or name one
# identifier: cld2           # or glotlid-v2, glotlid-v3 (1.7 GB each), or a fastText file
# judge: {endpoint: {url: "http://127.0.0.1:8000/v1", model: qwen}}   # or {hub: ...}
# sql: my-models/            # your own dbt models and tests, published with ours
# schedule: "0 2 * * *"      # when `glottoscope ui` backfills what is stale, in UTC
