"""Whether a response is right: by its stated answer and the gold answers, by a judge, or by an imported verdict."""
