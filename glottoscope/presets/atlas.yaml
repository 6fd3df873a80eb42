# An atlas of one model in the 204 codes of FLORES-200: what each language costs, how well it is aligned with English,
# and, for a decoder, how well it is modelled. See the tables language_profile, tokenizer_costs and english_alignment.
#
# It downloads the model (0.5 GB) and FLORES (25 MB), and stores 0.5 GB. It takes 2 to 5 minutes on 2 cores.
models:
  - {name: minilm, hub: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2}
  # - {name: smollm2, hub: HuggingFaceTB/SmolLM2-135M-Instruct}

data:
  sentences: flores200
  # With any of these, profile_correlations and geometry_links set the model's answers beside its vectors.
  # ranked: sib200     # a decoder's accuracy in all these codes, with no text to generate
  # questions: multiq
  # facts: bmlama53

# Alignment is published for 100 sentences, and is easier with fewer. Raising this runs the model only on the new ones.
limit: 50
