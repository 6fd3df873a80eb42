"""Questions with choices, answered by which choice a model finds the likeliest."""
