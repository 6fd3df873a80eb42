"""Each step of the answers: what it depends on, what it checks, and what it calls."""
