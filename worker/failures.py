"""Keep content out of workflow history, which would otherwise record every exception's message, causes and paths."""

import dataclasses

from temporalio.api.failure.v1 import Failure
from temporalio.contrib.pydantic import pydantic_data_converter
from temporalio.converter import DefaultFailureConverter, PayloadConverter

from ..telemetry.logs import place_of


class _BareFailures(DefaultFailureConverter):
    def to_failure(self, exception: BaseException, payload_converter: PayloadConverter, failure: Failure) -> None:
        super().to_failure(exception, payload_converter, failure)
        failure.message = place_of(exception)
        failure.ClearField("stack_trace")
        failure.ClearField("cause")


DATA_CONVERTER = dataclasses.replace(pydantic_data_converter, failure_converter_class=_BareFailures)
