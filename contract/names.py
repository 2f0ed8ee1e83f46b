"""Every name that Temporal knows. Running workflows depend on them."""

import re

WORKFLOW = "DocumentWorkflow"
ATTACH = "attach"
ENGINES_CHANGED = "engines_changed"
RECEIPT = "receipt"

LOOK_UP = "look_up"
MEASURE_BACKLOG = "measure_backlog"
INSPECT = "inspect"
CONVERT = "convert"
ASSEMBLE = "assemble"
PUBLISH = "publish"

UNPACK = "unpack"
ASK_VISION = "ask_vision"

BATCH_WORKFLOW = "BatchWorkflow"
FEED = "feed"
COLLECT = "collect"
LOOK_AGAIN = "look_again"
ATTEND = "attend"
PUBLISH_BATCH = "publish_batch"

WEBHOOK_WORKFLOW = "WebhookWorkflow"
AWAIT_END = "await_end"
DELIVER = "deliver"

PROBE_WORKFLOW = "ProbeWorkflow"
PROBE_ID = "unabridged-probe"
ALIVE = "alive"

CONTROL_QUEUE = "unabridged"
BATCH_QUEUE = "unabridged-batches"
"""Batches, their documents and webhooks. Its activities may wait long, so it has many more slots."""
VISION_QUEUE = "unabridged-vision"
WEBHOOK_QUEUE = "unabridged-webhooks"
OPEN_BATCHES = f"WorkflowType = '{BATCH_WORKFLOW}' AND ExecutionStatus = 'Running'"
CLOSED_WORK = f"WorkflowType IN ('{WORKFLOW}', '{BATCH_WORKFLOW}') AND ExecutionStatus != 'Running'"
OPEN_WORK = f"WorkflowType IN ('{WORKFLOW}', '{BATCH_WORKFLOW}') AND ExecutionStatus = 'Running'"
OPEN_JOBS = f"WorkflowType = '{WORKFLOW}' AND ExecutionStatus = 'Running'"

SEARCH_ATTRIBUTES = ("UnabridgedVerdict", "UnabridgedClass", "UnabridgedTimeoutSource")
"""Keywords. They are set only where all three are registered."""

STANDING = "standing"
"""The memo field that holds a job's `Standing`."""


def inspection_queue(fingerprint: str) -> str:
    return f"{CONTROL_QUEUE}-inspect-{fingerprint}"


def conversion_queue(fingerprint: str) -> str:
    return f"{CONTROL_QUEUE}-convert-{fingerprint}"


def feeder_queue(batch: str) -> str:
    return f"{CONTROL_QUEUE}-feeder-{batch}"


def worker_identity(token: str, conversion: int, children: int) -> str:
    """Temporal's default names the host. This one has what a sync needs to know, and the pool's size for admission."""
    return f"unabridged-worker-{token}-v{conversion}-{children}"


def conversion_of(identity: str) -> int:
    found = re.search(r"-v(\d+)-\d+$", identity)
    return int(found[1]) if found else 0


def children_of(identity: str) -> int:
    count = identity.rpartition("-")[2]
    return int(count) if count.isdecimal() else 0
