"""A grid's rows. A long sheet's are kept as bytes, which take a quarter of the memory."""

import marshal
from collections.abc import Iterator, Mapping

SheetRow = dict[int, str]

_LOOSE_ROWS = 2_000


class SheetRows(Mapping[int, SheetRow]):
    """A row that is looked up may be a copy. Only one from `opened` can be changed, and only until the next."""

    def __init__(self) -> None:
        self._rows: dict[int, SheetRow | bytes] = {}
        self._number: int | None = None
        self._open: SheetRow = {}

    def opened(self, number: int) -> SheetRow:
        if number != self._number:
            if self._number is not None and len(self._rows) > _LOOSE_ROWS:
                self._rows[self._number] = marshal.dumps(self._open)
            self._number, self._open = number, self[number] if number in self._rows else {}
            self._rows[number] = self._open
        return self._open

    def __getitem__(self, number: int) -> SheetRow:
        row = self._rows[number]
        return marshal.loads(row) if isinstance(row, bytes) else row

    def __iter__(self) -> Iterator[int]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)
