models:
  - name: answer_headlines
    description: >-
      One row per model and set of questions or facts: the figures that the terminal and the report open with,
      each with its own count.
    data_tests:
      - unique_key:
          name: answer_headlines_unique_key
          arguments: {columns: [model, dataset]}
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - {name: dataset, description: "{{ doc('dataset') }}"}
      - name: kind
        description: "`answered` in text, `ranked` by the probability of each choice, or `facts`."
      - name: n_prompts
        description: All prompts, or ranked facts, in all languages.
      - name: n_questions
        description: Distinct questions or facts.
      - name: language_fidelity
        description: Share answered in the prompt's language; null for what is ranked.
      - name: n_language_fidelity
        description: Prompts behind language_fidelity.
      - {name: language_fidelity_low, description: "{{ doc('share_low') }}"}
      - {name: language_fidelity_high, description: "{{ doc('share_high') }}"}
      - name: genus_fidelity
        description: Share answered in its genus. German answered in English counts here.
      - name: n_genus_fidelity
        description: Prompts behind genus_fidelity.
      - {name: genus_fidelity_low, description: "{{ doc('share_low') }}"}
      - {name: genus_fidelity_high, description: "{{ doc('share_high') }}"}
      - name: accuracy
        description: Share of scored answers, ranked questions or facts that are right.
      - name: n_accuracy
        description: Prompts behind accuracy.
      - {name: accuracy_low, description: "{{ doc('share_low') }}"}
      - {name: accuracy_high, description: "{{ doc('share_high') }}"}
      - name: faithful_accuracy
        description: Share of scored answers that are right and not in another language; null for what is ranked.
      - name: n_faithful_accuracy
        description: Prompts behind faithful_accuracy.
      - {name: faithful_accuracy_low, description: "{{ doc('share_low') }}"}
      - {name: faithful_accuracy_high, description: "{{ doc('share_high') }}"}
      - name: chance_accuracy
        description: What a random ranking would get; null for answered questions. A constant choice can get more, which `guess` in language_scores allows for.
      - name: echo_share
        description: Share of responses that only copy their prompt; null without prompts.
      - name: unclear_share
        description: Share whose response's language cannot be told.
      - name: cut_off_share
        description: Share whose token limit came before any answer.
      - name: n_languages_cut_off
        description: Languages in which that share is over a tenth.
      - name: max_cut_off_share
        description: Its highest value in any language.
      - name: truncated_share
        description: Share that met the token limit; null if the answer files do not say.
      - name: unfinished_share
        description: Share that met it before stating an answer, in their reasoning or in their working.
      - name: n_languages_unfinished
        description: Languages in which that share, or cut_off_share, is over a tenth. They bring a warning.
      - name: max_unfinished_share
        description: The highest value of either in any language.
      - name: threshold
        description: The study's lowest threshold, which the switch scores here use.
      - name: n_switch_languages
        description: Prompt codes behind the switch scores.
      - name: switch_in
        description: Carry-over to a different language of the same genus.
      - {name: switch_in_low, description: "{{ doc('low') }}"}
      - {name: switch_in_high, description: "{{ doc('high') }}"}
      - name: switch_out
        description: Carry-over to another genus.
      - {name: switch_out_low, description: "{{ doc('low') }}"}
      - {name: switch_out_high, description: "{{ doc('high') }}"}
      - name: genus_lift
        description: What remains of their gap once accuracy and difficulty are allowed for.
      - name: genus_lift_q
        description: Its q-value.
