"""Text from a local model or a server, and the journal that saves it."""
