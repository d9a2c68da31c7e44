"""Ids for responses that came without one."""

import hashlib
from collections import Counter

DIGITS = 12


class IdMaker:
    """An id depends on what it stands for, and not on the row's place or on the other rows.

    So a later, longer download gives the same ids, and none of them shows a learner's name.
    """

    def __init__(self) -> None:
        self._made: Counter[str] = Counter()

    def make(self, *parts: str) -> str:
        # Spreadsheet programs change line endings and trim cells.
        content = "\n".join(" ".join(part.split()) for part in parts)
        made = hashlib.sha256(content.encode()).hexdigest()[:DIGITS]
        self._made[made] += 1
        # Without a letter, a spreadsheet would take some ids for numbers.
        return f"r{made}" if self._made[made] == 1 else f"r{made}-{self._made[made]}"
