class GlottoscopeError(Exception):
    """A fault that the user can mend. The message names the place and the fix, and is shown on its own."""


def describe_os_error(error: OSError) -> str:
    """A full disk or a missing permission is the user's to mend too."""
    place = f" ({error.filename})" if error.filename else ""
    return f"{error.strerror or error}{place}. Check free space and permissions, and run again; finished work is kept."
