"""Replies from weights that run here."""
