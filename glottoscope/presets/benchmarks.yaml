# Two benchmarks, scored by which choice the model finds likeliest, so that a base model can take them too: SIB-200 (the
# topic of a sentence) and XCOPA (the cause or effect of an event). See the tables language_scores and ranked_answers.
#
# It downloads the model (0.3 GB) and 1 MB of questions, and takes a few minutes on 2 cores.
models:
  - {name: smollm2, hub: HuggingFaceTB/SmolLM2-135M-Instruct}
  # - {name: untrained, hub: HuggingFaceTB/SmolLM2-135M-Instruct, untrained: true}   # a control that can only guess

data:
  ranked: [sib200, xcopa]

# Without `languages`, SIB-200 has 205 codes. XCOPA has 11, among them the last six of these.
languages: [en, de, es, fr, ru, et, id, it, sw, tr, zh]
# SIB-200 has 204 questions, and XCOPA 500. Raising this runs the model only on the new ones.
limit: 100
