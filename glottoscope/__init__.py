"""Glottoscope."""
