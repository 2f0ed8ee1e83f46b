"""Documents without fixed pages."""

from pathlib import Path

import anydoc

from ...contract import media
from ...contract.blocks import Block, Run
from ...contract.profile import Reading
from ...contract.ranges import PageSet
from ...contract.records import PageClass, PageRecord, PageState
from ...contract.stop import Stopped, StopReason
from ...contract.survey import Shape, Survey


class OfficeDocument:
    def __init__(self, path: Path, media_type: str, reading: Reading) -> None:
        self._path = path
        self.shape = Shape(media_type=media_type, unit="file", total=1)

    def survey(self, pages: PageSet) -> Survey:
        return Survey(classes={PageClass.OFFICE: pages}, work={PageClass.OFFICE: self._path.stat().st_size / 1e6})

    def read(self, number: int, *, quick: bool = False) -> PageRecord:
        try:
            text = anydoc.to_markdown_bytes(
                self._path.read_bytes(), "csv" if self.shape.media_type == media.CSV else None
            )
        except anydoc.EncryptedError:
            raise Stopped(
                StopReason.ENCRYPTED, "The file is encrypted. Give its password with --ask-password."
            ) from None
        except anydoc.UnsupportedError:
            raise Stopped(StopReason.UNSUPPORTED, "The file is of a kind that is not read. Save it as a PDF.") from None
        except anydoc.ConvertError:
            raise Stopped(StopReason.MALFORMED, "The file is cut short or damaged. Get a fresh copy.") from None
        blocks = tuple(Block(kind="paragraph", runs=(Run(text=part),)) for part in text.split("\n\n") if part.strip())
        if not blocks:
            return PageRecord(number=number, state=PageState.DOUBTFUL, route="office", reason="no text was found")
        return PageRecord(number=number, state=PageState.ACCEPTED, route="office", blocks=blocks)

    def close(self) -> None:
        pass
