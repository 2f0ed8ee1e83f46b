#!/bin/sh
# A job's receipt from Temporal's own command line, which reads TEMPORAL_ADDRESS and TEMPORAL_NAMESPACE.
#   examples/query_receipt.sh JOB
exec temporal workflow query --workflow-id "$1" --type receipt --output json
