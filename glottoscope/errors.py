class GlottoscopeError(Exception):
    """A fault that the user can mend. The message names the place and the fix, and is shown on its own."""
