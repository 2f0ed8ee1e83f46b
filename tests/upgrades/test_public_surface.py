"""What release 0.1.0 offered to programs. Names may be added here, and never changed or removed."""

import argparse
import inspect
from operator import attrgetter

import pytest

import unabridged
from unabridged.client.cli.arguments import parser
from unabridged.client.options import Options
from unabridged.contract import names

EXPORTS = """Chunk Client Explanation IncompleteResult Job JobNotFound Page PageSet PageState Receipt Result Resume
    StackError Start StopReason UnabridgedError Verdict extract run_document"""
PROPERTIES = """Client.tenant Client.store Client.connection Job.id
    Result.complete Result.markdown Result.partial_markdown Result.pages"""
OPTIONS = """pages profile lang encoding max_fallback degrade_on_deadline password headers
    queue_budget processing_budget objective if_busy refresh"""
ARGUMENTS = {
    "Client.connect": "address namespace store tenant lazy",
    "Client.confined": "self tenant private_urls",
    "Client.extract": "self source caller_budget resume on_progress options",
    "Client.submit": "self source resume options",
    "Client.stage": "self source options",
    "Client.start": "self staged resume",
    "Client.job": "self job_id",
    "Client.resume": "self job_id resume options",
    "Client.estimate": "self source options",
    "Client.open_jobs": "self",
    "Job.receipt": "self",
    "Job.result": "self caller_budget resume on_progress",
    "Job.explain": "self",
    "Job.cancel": "self",
    "Result.to_markdown": "self page_markers keep_margins partial",
    "Result.chunks": "self size partial",
    "Result.stream": "self form partial",
    "extract": "source caller_budget resume on_progress options",
    "run_document": "start",
}
OUTPUT = "-o --output --format --page-markers --keep-margins --chunk-size --partial"
READING = "--pages --profile --lang --encoding --max-fallback --degrade-on-deadline --header --ask-password"
BUDGETS = "--queue-budget --processing-budget --objective --if-busy"
FLAGS = {
    "": "--version",
    "extract": f"--json {OUTPUT} {READING} {BUDGETS} --wait --refresh",
    "estimate": f"--json {READING} {BUDGETS}",
    "status": "--json",
    "resume": f"--json {OUTPUT} {BUDGETS} --wait --refresh",
    "cancel": "--json",
    "explain": "--json --html",
    "jobs": "--json --limit",
    "cache list": "--json",
    "cache verify": "--json",
    "cache quarantine": "--json --artifact --source --engine --reason",
    "cache prune": "--json --older-than --max-size",
    "up": "--json",
    "down": "",
    "doctor": "--json",
    "worker": "",
    "serve": "--host --port --keys-file --allow-private-urls --max-requests",
}


def test_the_exports_properties_and_options_are_there():
    assert set(EXPORTS.split()) <= set(unabridged.__all__)
    assert all(attrgetter(*EXPORTS.split(), *PROPERTIES.split())(unabridged))
    assert set(OPTIONS.split()) <= Options.__annotations__.keys()


@pytest.mark.parametrize("function", ARGUMENTS)
def test_a_function_takes_its_arguments_and_needs_no_other(function):
    released, now = ARGUMENTS[function].split(), inspect.signature(attrgetter(function)(unabridged)).parameters

    assert [name for name in now if name in released] == released
    for added in (parameter for name, parameter in now.items() if name not in released):
        assert added.kind is added.KEYWORD_ONLY
        assert added.default is not added.empty


@pytest.mark.parametrize("command", FLAGS)
def test_a_command_takes_its_flags(command):
    found = parser()
    for word in command.split():
        (found,) = (action.choices[word] for action in found._actions if isinstance(action, argparse._SubParsersAction))

    assert set(FLAGS[command].split()) <= {flag for action in found._actions for flag in action.option_strings}


def test_temporal_knows_everything_by_the_same_name():
    assert (names.WORKFLOW, names.RECEIPT, names.STANDING) == ("DocumentWorkflow", "receipt", "standing")
    assert (names.ATTACH, names.ENGINES_CHANGED) == ("attach", "engines_changed")
    assert (names.LOOK_UP, names.MEASURE_BACKLOG, names.PUBLISH) == ("look_up", "measure_backlog", "publish")
    assert (names.INSPECT, names.CONVERT, names.ASSEMBLE) == ("inspect", "convert", "assemble")
    queues = names.CONTROL_QUEUE, names.inspection_queue("f"), names.conversion_queue("f")
    assert queues == ("unabridged", "unabridged-inspect-f", "unabridged-convert-f")
    assert names.SEARCH_ATTRIBUTES == ("UnabridgedVerdict", "UnabridgedClass", "UnabridgedTimeoutSource")
