"""Cross-lingual part-of-speech probes (structure paper, 3.3)."""
