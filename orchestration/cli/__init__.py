"""The `glottoscope` command."""

from orchestration.cli.commands import main

__all__ = ["main"]
