# "Are the LLMs Capable of Maintaining at Least the Language Genus?", Tables 1 to 3.
# Downloads: MultiQ, WALS, and the responses, GlotLID labels and GPT-4 verdicts that MultiQ's authors released for
# six models (twelve files of 27,400 rows). Hardware: a laptop. It needs no GPU and no key.

models:
  - {name: llama-2-7b, answers: [multiq-llama-2-7b]}
  - {name: llama-2-13b, answers: [multiq-llama-2-13b]}
  - {name: llama-2-70b, answers: [multiq-llama-2-70b]}
  - {name: mistral-7b, answers: [multiq-mistral-7b]}
  - {name: mixtral-8x7b, answers: [multiq-mixtral-8x7b]}
  - {name: qwen1.5-7b, answers: [multiq-qwen1.5-7b]}
  # The paper's seventh model: uncomment this line and `judge`. It downloads 16 GB of weights and GlotLID (1.7 GB),
  # needs a GPU with 24 GB, and sends the judge 27,400 requests.
  # - {name: apertus-8b, hub: swiss-ai/Apertus-8B-Instruct-2509}

data:
  questions: multiq
  wals: wals

identifier: glotlid-v2   # fetched only when a model's answers come without labels
# The paper's judge, gpt-4-0125-preview, is reported retired: name one that your server has.
# judge: {endpoint: {url: "https://api.openai.com/v1", model: NAME-OF-THE-JUDGE, key_env: OPENAI_API_KEY}}

max_new_tokens: 256
thresholds: [20, 50, 100]
