"""How each step of analysis.py gets from the study to its science."""
