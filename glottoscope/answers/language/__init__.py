"""The kind of a response, and its language and script."""
