"""Vega-Lite charts. Each reads the data set `rows`, which the page or the export hands to it."""
