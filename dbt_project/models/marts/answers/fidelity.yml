models:
  - name: responses
    description: >-
      One row per model, data set, prompt code and question: the response, its language and its verdict.
    data_tests:
      - unique_key:
          name: responses_unique_key
          arguments: {columns: [model, dataset, prompt_code, question_id]}
      - counts_every_answer:
          name: responses_counts_every_answer
          arguments: {count: "count(*)"}
      - known_languages:
          name: responses_known_languages
          arguments: {columns: [language, response_language]}
      - holds:
          name: responses_count_by_their_kind
          arguments:
            rule: >-
              case
                  when kind in ('empty', 'echo', 'loop') then is_same_language is not true
                  when kind in ('cut_off', 'unclear') or kind is null then is_same_language is null
                  else kind = 'answer'
              end
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - {name: dataset, description: "{{ doc('dataset') }}"}
      - name: prompt_code
        description: "The file's own code for the prompt's language, such as `iw` or `zh-TW`."
      - name: question_id
        description: "The question's id, the same in every language."
      - {name: language, description: "{{ doc('language') }}"}
      - name: prompt_genus
        description: "The genus of the prompt's language."
      - name: prompt
        description: The text that was asked; null for imported answers without one.
      - name: response
        description: "The model's text, unchanged; null if only a label or verdict was imported."
      - name: is_truncated
        description: Whether a token limit cut the response short; null if an answer file does not say.
      - name: label
        description: "The response's language as the identifier or the answer file wrote it, whatever its kind."
      - name: label_source
        description: "`imported`, or the identifier's name; null with neither response nor label."
      - name: response_language
        description: "The key of the response's language; null if unidentified, or if its kind is not `answer`."
      - name: response_genus
        description: "The genus of that language, or the one that all candidate_languages share; otherwise null."
      - name: is_prompt_checked
        description: "Whether the identifier read the prompt too; false with `fidelity: false`. No figure depends on it."
      - name: identified_prompt_language
        description: What the identifier took the prompt for.
      - name: is_correct
        description: The verdict; null if unscored.
      - name: verdict_source
        description: "`imported`, `gold` or `judge`."
      - name: verdict_reply
        description: "The judge's or the answer file's own words."
      - name: kind
        description: >-
          `answer`; the model's failures `empty`, `echo` and `loop`; or the measurement's, `cut_off` and `unclear`.
          Null with neither response nor label.
      - name: candidate_languages
        description: The languages that an unclear response may be in; empty if it could be any.
      - name: response_script
        description: The script of most of its letters. `Hani` stands for Han and kana.
      - name: is_same_language
        description: How it counts in language_fidelity; null if it is left out.
      - name: is_switch
        description: Whether it counts there as an answer in another language.
      - name: is_line_pass
        description: >-
          Whether none of its lines of five or more words is in another language; null without such a line, or if
          the identifier does not recognise the prompt's language.
      - name: stated_answer
        description: The number, choice or words that were read as the response's answer; null if it gives none.
      - name: own_verdict
        description: The verdict by the gold answers, also where an imported verdict or a judge decides is_correct.
      - name: is_unfinished
        description: Whether the token limit came before it stated an answer; null if an answer file does not say.

  - name: fidelity_by_model
    description: >-
      One row per model and data set: does it answer in the language, or at least the genus, that it was asked
      in?
    data_tests:
      - unique_key:
          name: fidelity_by_model_unique_key
          arguments: {columns: [model, dataset]}
      - within:
          name: fidelity_by_model_shares_in_range
          arguments: &shares
            columns: [
              language_fidelity, genus_fidelity, genus_fidelity_all, family_fidelity, accuracy, english_share,
              unidentified_share, empty_share, echo_share, loop_share, unclear_share, cut_off_share, script_fidelity,
              line_pass_rate, word_pass_rate, accuracy_all, faithful_accuracy, truncated_share, unfinished_share,
            ]
      - counts_every_answer:
          name: fidelity_by_model_counts_every_answer
          arguments: {count: "sum(n_prompts)"}
      - holds:
          name: fidelity_by_model_figures_are_ordered
          arguments: {rule: "genus_fidelity <= family_fidelity and genus_fidelity_low <= genus_fidelity_high"}
      - holds:
          name: fidelity_by_model_intervals_have_width
          arguments: {rule: "accuracy between accuracy_low and accuracy_high and accuracy_low < accuracy_high"}
    columns:
      - &model {name: model, description: "{{ doc('model') }}"}
      - &dataset {name: dataset, description: "{{ doc('dataset') }}"}
      - &n_prompts
        name: n_prompts
        description: All prompts.
      - &language_fidelity
        name: language_fidelity
        description: >-
          Share answered in the prompt's language, among prompts whose language the identifier recognises. Empty,
          echoed and looping responses fail; cut-off and unclear ones are left out.
      - &n_language_fidelity
        name: n_language_fidelity
        description: Prompts behind language_fidelity.
      - &language_fidelity_low {name: language_fidelity_low, description: "{{ doc('share_low') }}"}
      - &language_fidelity_high {name: language_fidelity_high, description: "{{ doc('share_high') }}"}
      - &genus_fidelity
        name: genus_fidelity
        description: The same for the genus. An unclear response counts if all its candidate languages share a genus.
      - &n_genus_fidelity
        name: n_genus_fidelity
        description: Prompts behind genus_fidelity.
      - &genus_fidelity_low {name: genus_fidelity_low, description: "{{ doc('share_low') }}"}
      - &genus_fidelity_high {name: genus_fidelity_high, description: "{{ doc('share_high') }}"}
      - &genus_fidelity_all
        name: genus_fidelity_all
        description: >-
          Table 1 of the genus paper: every response by its label, whatever its kind, with no identifier check.
      - &n_genus_fidelity_all
        name: n_genus_fidelity_all
        description: "Prompts behind genus_fidelity_all: those with a response or a label."
      - &genus_fidelity_all_low {name: genus_fidelity_all_low, description: "{{ doc('share_low') }}"}
      - &genus_fidelity_all_high {name: genus_fidelity_all_high, description: "{{ doc('share_high') }}"}
      - &family_fidelity
        name: family_fidelity
        description: Share answered in the prompt's family, among the prompts behind genus_fidelity.
      - &n_family_fidelity
        name: n_family_fidelity
        description: Prompts behind family_fidelity.
      - &family_fidelity_low {name: family_fidelity_low, description: "{{ doc('share_low') }}"}
      - &family_fidelity_high {name: family_fidelity_high, description: "{{ doc('share_high') }}"}
      - &script_fidelity
        name: script_fidelity
        description: Share of responses that are mostly in the script of the prompt's code.
      - &n_script_fidelity
        name: n_script_fidelity
        description: Responses behind script_fidelity.
      - &script_fidelity_low {name: script_fidelity_low, description: "{{ doc('share_low') }}"}
      - &script_fidelity_high {name: script_fidelity_high, description: "{{ doc('share_high') }}"}
      - &line_pass_rate
        name: line_pass_rate
        description: Share of responses with no line in another language (Marchisio et al. 2024).
      - &n_line_pass_rate
        name: n_line_pass_rate
        description: Responses behind line_pass_rate.
      - &line_pass_rate_low {name: line_pass_rate_low, description: "{{ doc('share_low') }}"}
      - &line_pass_rate_high {name: line_pass_rate_high, description: "{{ doc('share_high') }}"}
      - &word_pass_rate
        name: word_pass_rate
        description: Share of those passes with no English word; only for prompts that are not in the Latin script.
      - &n_word_pass_rate
        name: n_word_pass_rate
        description: Responses behind word_pass_rate.
      - &word_pass_rate_low {name: word_pass_rate_low, description: "{{ doc('share_low') }}"}
      - &word_pass_rate_high {name: word_pass_rate_high, description: "{{ doc('share_high') }}"}
      - &accuracy
        name: accuracy
        description: Share of scored answers that are correct; null without verdicts, gold answers or a judge.
      - &n_accuracy
        name: n_accuracy
        description: Answers with a verdict.
      - &accuracy_low {name: accuracy_low, description: "{{ doc('share_low') }}"}
      - &accuracy_high {name: accuracy_high, description: "{{ doc('share_high') }}"}
      - &accuracy_all
        name: accuracy_all
        description: Accuracy with cut-off responses counted as wrong.
      - &n_accuracy_all
        name: n_accuracy_all
        description: Responses behind accuracy_all.
      - &accuracy_all_low {name: accuracy_all_low, description: "{{ doc('share_low') }}"}
      - &accuracy_all_high {name: accuracy_all_high, description: "{{ doc('share_high') }}"}
      - &faithful_accuracy
        name: faithful_accuracy
        description: >-
          Share of scored answers that are right and not in another language. An unclear one, such as a bare number,
          is in no other language. Null with `fidelity: false`, without a response or label, and in a language that
          the identifier does not recognise.
      - &n_faithful_accuracy
        name: n_faithful_accuracy
        description: Answers behind faithful_accuracy.
      - &faithful_accuracy_low {name: faithful_accuracy_low, description: "{{ doc('share_low') }}"}
      - &faithful_accuracy_high {name: faithful_accuracy_high, description: "{{ doc('share_high') }}"}
      - &truncated_share
        name: truncated_share
        description: Share of prompts whose response met the token limit; null if the answer files do not say.
      - &n_truncated_share
        name: n_truncated_share
        description: Prompts of which that is known.
      - &truncated_share_low {name: truncated_share_low, description: "{{ doc('share_low') }}"}
      - &truncated_share_high {name: truncated_share_high, description: "{{ doc('share_high') }}"}
      - &unfinished_share
        name: unfinished_share
        description: >-
          Share whose response met it before stating an answer, in its reasoning (cut off, and unscored) or in its
          working (wrong); null if the answer files do not say.
      - &cut_off_share
        name: cut_off_share
        description: Share of responses whose token limit came before any text outside their reasoning.
      - &empty_share
        name: empty_share
        description: >-
          Share of responses that are blank. Like the other kinds' shares, it is null with only labels or verdicts.
      - &echo_share
        name: echo_share
        description: Share of the responses with a known prompt that only copy it; null without prompts.
      - &loop_share
        name: loop_share
        description: Share of responses that are mostly a few words repeated.
      - &unclear_share
        name: unclear_share
        description: Share of responses whose language cannot be told from their text.
      - &english_share
        name: english_share
        description: >-
          Share of responses or labels in English, English prompts included. Languages that the identifier takes for
          English are left out.
      - &unidentified_share
        name: unidentified_share
        description: Share of responses or labels that are empty, unclear or in no known language.

  - name: fidelity_by_genus
    description: One row per model, data set and genus of the prompt.
    data_tests:
      - unique_key:
          name: fidelity_by_genus_unique_key
          arguments: {columns: [model, dataset, genus], nullable: [genus]}
      - within:
          name: fidelity_by_genus_shares_in_range
          arguments: *shares
      - counts_every_answer:
          name: fidelity_by_genus_counts_every_answer
          arguments: {count: "sum(n_prompts)"}
      - holds:
          name: fidelity_by_genus_figures_are_ordered
          arguments: {rule: "genus_fidelity <= family_fidelity and genus_fidelity_low <= genus_fidelity_high"}
      - holds:
          name: fidelity_by_genus_intervals_have_width
          arguments: {rule: "accuracy between accuracy_low and accuracy_high and accuracy_low < accuracy_high"}
    columns:
      - *model
      - *dataset
      - name: genus
        description: "The prompt's genus; null gathers the languages whose genus is unknown."
      - *n_prompts
      - *language_fidelity
      - *n_language_fidelity
      - *language_fidelity_low
      - *language_fidelity_high
      - *genus_fidelity
      - *n_genus_fidelity
      - *genus_fidelity_low
      - *genus_fidelity_high
      - *genus_fidelity_all
      - *n_genus_fidelity_all
      - *genus_fidelity_all_low
      - *genus_fidelity_all_high
      - *family_fidelity
      - *n_family_fidelity
      - *family_fidelity_low
      - *family_fidelity_high
      - *script_fidelity
      - *n_script_fidelity
      - *script_fidelity_low
      - *script_fidelity_high
      - *line_pass_rate
      - *n_line_pass_rate
      - *line_pass_rate_low
      - *line_pass_rate_high
      - *word_pass_rate
      - *n_word_pass_rate
      - *word_pass_rate_low
      - *word_pass_rate_high
      - *accuracy
      - *n_accuracy
      - *accuracy_low
      - *accuracy_high
      - *accuracy_all
      - *n_accuracy_all
      - *accuracy_all_low
      - *accuracy_all_high
      - *faithful_accuracy
      - *n_faithful_accuracy
      - *faithful_accuracy_low
      - *faithful_accuracy_high
      - *truncated_share
      - *n_truncated_share
      - *truncated_share_low
      - *truncated_share_high
      - *unfinished_share
      - *cut_off_share
      - *empty_share
      - *echo_share
      - *loop_share
      - *unclear_share
      - *english_share
      - *unidentified_share

  - name: fidelity_by_language
    description: One row per model, data set and language of the prompt.
    data_tests:
      - unique_key:
          name: fidelity_by_language_unique_key
          arguments: {columns: [model, dataset, language]}
      - within:
          name: fidelity_by_language_shares_in_range
          arguments: *shares
      - counts_every_answer:
          name: fidelity_by_language_counts_every_answer
          arguments: {count: "sum(n_prompts)"}
      - holds:
          name: fidelity_by_language_figures_are_ordered
          arguments: {rule: "genus_fidelity <= family_fidelity and genus_fidelity_low <= genus_fidelity_high"}
      - holds:
          name: fidelity_by_language_intervals_have_width
          arguments: {rule: "accuracy between accuracy_low and accuracy_high and accuracy_low < accuracy_high"}
      - known_languages:
          name: fidelity_by_language_known_languages
          arguments: {columns: [language]}
    columns:
      - *model
      - *dataset
      - {name: language, description: "{{ doc('language') }}"}
      - *n_prompts
      - *language_fidelity
      - *n_language_fidelity
      - *language_fidelity_low
      - *language_fidelity_high
      - *genus_fidelity
      - *n_genus_fidelity
      - *genus_fidelity_low
      - *genus_fidelity_high
      - *genus_fidelity_all
      - *n_genus_fidelity_all
      - *genus_fidelity_all_low
      - *genus_fidelity_all_high
      - *family_fidelity
      - *n_family_fidelity
      - *family_fidelity_low
      - *family_fidelity_high
      - *script_fidelity
      - *n_script_fidelity
      - *script_fidelity_low
      - *script_fidelity_high
      - *line_pass_rate
      - *n_line_pass_rate
      - *line_pass_rate_low
      - *line_pass_rate_high
      - *word_pass_rate
      - *n_word_pass_rate
      - *word_pass_rate_low
      - *word_pass_rate_high
      - *accuracy
      - *n_accuracy
      - *accuracy_low
      - *accuracy_high
      - *accuracy_all
      - *n_accuracy_all
      - *accuracy_all_low
      - *accuracy_all_high
      - *faithful_accuracy
      - *n_faithful_accuracy
      - *faithful_accuracy_low
      - *faithful_accuracy_high
      - *truncated_share
      - *n_truncated_share
      - *truncated_share_low
      - *truncated_share_high
      - *unfinished_share
      - *cut_off_share
      - *empty_share
      - *echo_share
      - *loop_share
      - *unclear_share
      - *english_share
      - *unidentified_share

  - name: genus_confusion
    description: >-
      One row per model, data set, prompt genus and response genus, over the prompts behind genus_fidelity.
    data_tests:
      - unique_key:
          name: genus_confusion_unique_key
          arguments: {columns: [model, dataset, prompt_genus, response_genus], nullable: [prompt_genus, response_genus]}
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - {name: dataset, description: "{{ doc('dataset') }}"}
      - name: prompt_genus
        description: The genus that was asked in; null if unknown.
      - name: response_genus
        description: The genus that was answered in; null if unknown, or for an empty, echoed or looping response.
      - name: n_responses
        description: How often.
      - name: share
        description: "Their share of the prompt genus's responses."

  - name: verdict_agreement
    description: >-
      One row per model, data set and language with imported verdicts and gold answers: the accuracy that the
      imported verdicts give, beside Glottoscope's own.
    data_tests:
      - unique_key:
          name: verdict_agreement_unique_key
          arguments: {columns: [model, dataset, language]}
    columns:
      - *model
      - *dataset
      - {name: language, description: "{{ doc('language') }}"}
      - name: n_compared
        description: Responses with both verdicts. One without a gold answer is not compared.
      - name: imported_accuracy
        description: Share of those that the imported verdicts call right.
      - name: own_accuracy
        description: Share of those that own_verdict calls right.
      - name: n_only_imported_right
        description: Responses that only the imported verdict calls right.
      - name: n_only_own_right
        description: Responses that only own_verdict calls right.
      - name: is_disputed
        description: Whether the two accuracies differ by over 2 points, which brings a warning.
