"""Runs of letters or words that one text shares with another, found in time linear in both."""

from collections.abc import Iterator, Sequence


class Runs:
    """A suffix automaton of the original (Blumer et al. 1985), which accepts every run of its items."""

    def __init__(self, original: Sequence[str]) -> None:
        # Each state has its moves, its suffix link, the length of its longest run, and where that run first ends.
        self._moves: list[dict[str, int]] = [{}]
        self._links, self._lengths, self._ends = [-1], [0], [0]
        last = 0
        for end, item in enumerate(original, 1):
            state, last = last, self._add({}, 0, end, end)
            while state >= 0 and item not in self._moves[state]:
                self._moves[state][item] = last
                state = self._links[state]
            if state < 0:
                continue
            target = self._moves[state][item]
            if self._lengths[target] == self._lengths[state] + 1:
                self._links[last] = target
                continue
            clone = self._add(
                dict(self._moves[target]), self._links[target], self._lengths[state] + 1, self._ends[target]
            )
            self._links[target] = self._links[last] = clone
            while state >= 0 and self._moves[state].get(item) == target:
                self._moves[state][item] = clone
                state = self._links[state]

    def ending_at_each(self, items: Sequence[str]) -> Iterator[tuple[int, int]]:
        """Yields for each item the length of the longest shared run that ends with it, and its end in the original."""
        state = length = 0
        for item in items:
            while state and item not in self._moves[state]:
                state = self._links[state]
                length = self._lengths[state]
            if item in self._moves[state]:
                state, length = self._moves[state][item], length + 1
            yield length, self._ends[state]

    def _add(self, moves: dict[str, int], link: int, length: int, end: int) -> int:
        self._moves.append(moves)
        self._links.append(link)
        self._lengths.append(length)
        self._ends.append(end)
        return len(self._ends) - 1
