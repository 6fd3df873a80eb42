# "Investigating the Structural Properties of Linguistic Biases in Multilingual Language Models".
# Downloads: about 70 GB of weights and 0.1 GB of corpora. All four models are gated: accept their terms on the
# Hugging Face hub, and log in with `hf auth login`.
# Hardware: a GPU with 24 GB, or several smaller ones. Disk: about 65 GB for the vectors, and up to 80 GB more while
# a model's probes train. `glottoscope run study.yaml --dry-run` gives the figures for your settings.

models:
  - {name: aya-expanse-8b, hub: CohereLabs/aya-expanse-8b}
  - {name: gemma-2-2b, hub: google/gemma-2-2b}
  - {name: gemma-2-9b, hub: google/gemma-2-9b}
  - {name: llama-3.2-3b, hub: meta-llama/Llama-3.2-3B}

data:
  words: northeuralex
  sentences: flores200   # the paper uses TED, whose address is reported dead: give the path of a copy if you have one
  pos: linspector
  treebanks: pud   # it has no Hebrew or Dutch, so trees cover 11 languages

# pt-BR and zh-CN pick TED's columns, and zh-CN FLORES's simplified Chinese.
languages: [ar, en, es, fr, he, it, ja, ko, nl, pt-BR, ru, tr, zh-CN]
limit: {sentences: 2000}   # for TED; FLORES has 1,012. A 9B model's vectors take 0.6 MB a sentence
identifier: glotlid-v2     # used only if you add `questions`
