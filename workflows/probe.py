"""A workflow that exists to be queried, since only a live worker can answer."""

from temporalio import workflow

from ..contract import names


@workflow.defn(name=names.PROBE_WORKFLOW)
class ProbeWorkflow:
    """It ends at once. A closed run still takes queries, and they add nothing to its history."""

    @workflow.run
    async def run(self) -> None:
        pass

    @workflow.query(name=names.ALIVE)
    def alive(self) -> bool:
        return True
