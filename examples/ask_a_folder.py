"""Index a folder, answer a question with its best passage, and mark that passage on the page's picture.

python examples/ask_a_folder.py examples "What must be done before the autumn gales?" answer.png

The first run downloads the embedding model that `--model` names from the Hugging Face Hub.
"""

import argparse
from pathlib import Path

import numpy as np
import onnxruntime
import pymupdf
from huggingface_hub import hf_hub_download
from PIL import Image, ImageDraw, ImageOps
from tokenizers import Tokenizer

import unabridged

PICTURES = (".png", ".jpg", ".jpeg", ".tif", ".tiff")
ZOOM = 2


class Embedder:
    def __init__(self, model: str) -> None:
        self.tokenizer = Tokenizer.from_pretrained(model).compile()
        self._session = onnxruntime.InferenceSession(hf_hub_download(model, "onnx/model.onnx"))

    def __call__(self, text: str) -> np.ndarray:
        ids = np.array([self.tokenizer.encode(text, padding=None, truncation=None).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vector = self._session.run(None, inputs)[0][0].mean(axis=0)
        return vector / np.linalg.norm(vector)


def marked(chunk: unabridged.Chunk) -> Image.Image:
    """A region is in points for a PDF, and in pixels for a picture."""
    number = chunk.regions[0].page
    if chunk.source.lower().endswith(PICTURES):
        with Image.open(chunk.source) as file:
            file.seek(number - 1)
            picture, zoom = ImageOps.exif_transpose(file).convert("RGB"), 1
    else:
        with pymupdf.open(chunk.source) as pdf:
            picture, zoom = pdf[number - 1].get_pixmap(dpi=72 * ZOOM).pil_image(), ZOOM
    pen = ImageDraw.Draw(picture, "RGBA")
    for region in chunk.regions:
        if region.page == number:
            pen.rectangle([side * zoom for side in region.box], fill=(255, 220, 0, 70))
    return picture


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("folder", "question", "picture"):
        parser.add_argument(name)
    parser.add_argument("--model", default="Xenova/all-MiniLM-L6-v2")
    arguments = parser.parse_args()
    embed, chunks = Embedder(arguments.model), []
    for path in sorted(Path(arguments.folder).rglob("*")):
        if path.suffix.lower() in (".pdf", *PICTURES):
            result = unabridged.extract(path)
            if result.complete:
                chunks += result.chunks(tokenizer=embed.tokenizer, max_tokens=128, overlap=16)
            else:
                print(f"{path} is left out: its verdict is {result.receipt.verdict}")
    if not chunks:
        raise SystemExit("No complete PDF or picture with any text is in that folder.")
    question = embed(arguments.question)
    best = max(chunks, key=lambda chunk: embed(chunk.text) @ question)
    marked(best).save(arguments.picture)
    print(f"{best.text}\n\n{best.source}, page {best.pages[0]}, marked in {arguments.picture}")


if __name__ == "__main__":
    main()
