"""Every name that Temporal knows. Running workflows depend on them."""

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

CONTROL_QUEUE = "unabridged"
OPEN_JOBS = f"WorkflowType = '{WORKFLOW}' AND ExecutionStatus = 'Running'"

SEARCH_ATTRIBUTES = ("UnabridgedVerdict", "UnabridgedClass", "UnabridgedTimeoutSource")
"""Keywords. They are set only where all three are registered."""

STANDING = "standing"
"""The memo field that holds a job's `Standing`."""


def inspection_queue(fingerprint: str) -> str:
    return f"{CONTROL_QUEUE}-inspect-{fingerprint}"


def conversion_queue(fingerprint: str) -> str:
    return f"{CONTROL_QUEUE}-convert-{fingerprint}"


def worker_identity(token: str, children: int) -> str:
    """Temporal's default names the host. This one says what admission needs: the size of the worker's pool."""
    return f"unabridged-worker-{token}-{children}"


def children_of(identity: str) -> int:
    count = identity.rpartition("-")[2]
    return int(count) if count.isdecimal() else 0
