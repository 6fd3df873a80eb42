# The genus study on released answers of large models: switch scores from SIB-200, where two models name the topic of
# the same 204 sentences in 205 languages and scripts, and fidelity from the Language Confusion Benchmark.
# Downloads: about 40 MB of answers, and WALS. Hardware: a laptop, for a few minutes. It needs no GPU and no key.

models:
  # These two were asked in English, so they have no fidelity.
  - {name: gpt-4, answers: [sib200-gpt-4]}
  - {name: gpt-3.5, answers: [sib200-gpt-3.5]}
  # These three were given open tasks, so they have no accuracy.
  - {name: command-r, answers: [language-confusion-command-r]}
  - {name: gpt-4-turbo, answers: [language-confusion-gpt-4-turbo]}
  - {name: llama-2-instruct, answers: [language-confusion-llama-2-instruct]}

thresholds: [20, 50, 100]
