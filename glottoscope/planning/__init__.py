"""The whole study: its analyses, what is stale, what is published, forcing, pruning and migration."""
