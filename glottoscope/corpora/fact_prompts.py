from typing import Any


def filled_prompts(fact: dict[str, Any]) -> list[str]:
    """Turns a row of the facts corpus into one sentence for each candidate."""
    return [fact["prompt"].replace("<mask>", candidate) for candidate in fact["candidates"]]
