# A first look at real data: one small model on subsets of the real corpora.
# Downloads: the model (0.3 GB) and about 60 MB of corpora. Hardware: about ten minutes on two cores, under 4 GB.

models:
  - {name: smollm2, hub: HuggingFaceTB/SmolLM2-135M-Instruct}

data:
  words: northeuralex
  sentences: pud
  pos: linspector
  treebanks: pud
  questions: multiq     # it has no gold answers: add a `judge` to get accuracy
  facts: bmlama53

languages: [en, es, fr, it, pt, ru, tr, zh]
limit: {words: 200, sentences: 60, pos: 120, treebanks: 60, questions: 20, facts: 100}
max_new_tokens: 64
thresholds: [10, 20]
