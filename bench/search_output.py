"""Holds a corpus's chunks against a tokenizer, and its formulas against KaTeX.

python bench/search_output.py CORPUS --katex FOLDER     # the folder in which `npm install katex` was run
"""

import argparse
import asyncio
import json
import re
import subprocess
from collections import Counter
from pathlib import Path

from unabridged import Client, Result
from unabridged.client.tokens import counter
from unabridged.contract.request.media import DOCUMENT_SUFFIXES

_FORMULA = re.compile(r"(?<!\\)\$\$(.+?)\$\$|(?<![\\$])\$(?!\s)((?:[^$\n\\]|\\.)+?)(?<!\s)\$(?!\d)", re.DOTALL)
_CODE = re.compile(r"(`+).*?\1", re.DOTALL)
_KATEX = """
const katex = require("katex");
for (const [latex, displayMode] of JSON.parse(require("fs").readFileSync(0, "utf8")))
    try { katex.renderToString(latex, {displayMode, strict: false}) } catch (error) { console.log(latex) }
"""


def formulas_of(result: Result) -> list[tuple[str, bool]]:
    """Those in a table are taken from its cells, which have no table's escapes."""
    texts = [
        text
        for block in result.blocks(partial=True)
        for text in ([cell.text for cell in block.cells] if block.cells else [_CODE.sub("", block.markdown)])
    ]
    return [(match[1] or match[2], bool(match[1])) for text in texts for match in _FORMULA.finditer(text)]


def words_of(text: str) -> Counter[str]:
    return Counter(re.findall(r"\w+", re.sub(r"</?table>", "", text)))


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, nargs="+")
    parser.add_argument("--katex", type=Path, required=True)
    parser.add_argument("--tokenizer", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--max-tokens", type=int, default=256)
    arguments = parser.parse_args()
    client, count, formulas, tally = await Client.connect(), counter(arguments.tokenizer), [], Counter()
    paths = sorted(path for top in arguments.corpus for path in top.rglob("*") if path.suffix in DOCUMENT_SUFFIXES)
    for path in paths:
        if not (result := await client.extract(path)).pages:
            continue
        chunks = result.chunks(partial=True, tokenizer=count, max_tokens=arguments.max_tokens)
        lost = words_of(result.partial_markdown) - words_of("\n".join(chunk.text for chunk in chunks))
        tally.update(
            documents=1,
            chunks=len(chunks),
            over_the_limit=sum(count(chunk.text) > arguments.max_tokens for chunk in chunks),
            with_a_cut=sum(any(each.kind == "cut" for each in chunk.findings) for chunk in chunks),
            words_lost=lost.total(),
        )
        formulas += formulas_of(result)
        if lost:
            print(f"{path.name} loses {lost.most_common(3)}")
    command = ["node", "-e", _KATEX]
    refused = subprocess.check_output(command, input=json.dumps(formulas), text=True, cwd=arguments.katex).splitlines()
    print(*refused, json.dumps({**tally, "formulas": len(formulas), "refused_by_katex": len(refused)}), sep="\n")


if __name__ == "__main__":
    asyncio.run(main())
