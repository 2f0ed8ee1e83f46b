"""Asks questions through MCP's own client, and counts the calls and the characters until each answer is in sight.

python bench/agent_questions.py CORPUS

The agent is a fixed rule. It searches for the question as it was asked, and then reads the best passages' pages.
"""

import argparse
import asyncio
import os
import re
import sys
import time
from pathlib import Path

import mcp

MOST_CALLS = 3
MOST_CHARACTERS = 8000
MANUAL = "long/r-reference-manual.pdf"
WORKBOOK = "office/gov-labels.xls"
QUESTIONS = [
    (MANUAL, "How do I remove leading and trailing whitespace from a string?", "Remove leading and/or trailing"),
    (MANUAL, "What is the default tolerance of all.equal when it compares numbers?", r"close to 1\.5e-8"),
    (MANUAL, "Which random number generator does R use by default?", 'default is "Mersenne-Twister"'),
    (MANUAL, "How does round handle a number that ends in 5?", "go to the even digit"),
    (MANUAL, "How many observations can the Shapiro-Wilk test take?", "between 3 and 5000"),
    (MANUAL, "How do I keep the unmatched rows of the first data frame in a merge?", "one for each row in x"),
    (MANUAL, "Which method does optim use if I don't choose one?", "implementation of that of Nelder and Mead"),
    (MANUAL, "Where does the mtcars data come from?", "1974 Motor Trend"),
    (WORKBOOK, "How much cabbage did Spain export?", r"Total exports.*Spain.{1,60}68\.6"),
    (WORKBOOK, "What does nd mean in the cabbage table?", "nd = no data"),
]
"""The ranking was tuned on these, and not on the later ones."""
LATER_QUESTIONS = [
    (MANUAL, "How many quantile algorithms are there, and which is the default?", "default method is type 7"),
    (MANUAL, "How does rank treat tied values?", '"average", replaces them by their mean'),
    (MANUAL, "What is the largest integer that R can represent?", "largest integer which can be represented"),
    (MANUAL, "Does t.test assume that the two variances are equal?", r"Welch \(or Satterthwaite\) approximation"),
    (MANUAL, "How can I list the files in subdirectories too?", "Should the listing recurse into directories"),
    (MANUAL, "Which species are in the iris data set?", "Iris setosa, versicolor, and virginica"),
    (MANUAL, "What denominator does sd use?", "this uses denominator"),
    (MANUAL, "How do I pause a script for a few seconds?", "Suspend execution of R expressions"),
    (WORKBOOK, "What was Mexico's cabbage production?", r"Production.*Mexico.{1,20}221\.32"),
    (WORKBOOK, "Which vegetables count as other brassicas?", "cabbage, collard greens, and kale"),
]


async def ask(client: mcp.Client, path: str, question: str, answer: str, *, everywhere: bool) -> tuple[bool, int, int]:
    async def call(tool: str, **arguments: object) -> str:
        return (await client.call_tool(tool, arguments)).content[0].text

    def reached() -> bool:
        return any(re.search(answer, re.sub(r"[`*\\]", "", " ".join(text.split()))) for text in seen)

    seen = [await call("search", query=question, path="" if everywhere else path)]
    places = dict.fromkeys(re.findall(r'<!-- "(.+?)", \w+ (\d+)', seen[0]))
    for found, page in [*places][: MOST_CALLS - 1]:
        if not reached():
            seen.append(await call("read_pages", path=found, pages=page))
    characters = sum(map(len, seen))
    return reached() and characters <= MOST_CHARACTERS, len(seen), characters


async def main(corpus: Path) -> None:
    command = ["-c", "from unabridged.client.cli.main import main; main()", "mcp", str(corpus)]
    async with mcp.Client(
        mcp.StdioServerParameters(command=sys.executable, args=command, env={**os.environ})
    ) as client:
        for path in (MANUAL, WORKBOOK):
            while (await client.call_tool("receipt", {"path": path})).structured_content["verdict"] is None:
                pass
        for everywhere in (False, True):
            print("In all that is converted:" if everywhere else "In the document:")
            for path, question, answer in QUESTIONS + LATER_QUESTIONS:
                start = time.monotonic()
                reached, calls, characters = await ask(client, path, question, answer, everywhere=everywhere)
                outcome, seconds = "reached" if reached else "MISSED", time.monotonic() - start
                print(f"  {outcome:8}{calls} calls {characters:6,} characters {seconds:5.2f} s  {question}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    asyncio.run(main(parser.parse_args().corpus))
