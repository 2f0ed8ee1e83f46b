#!/bin/sh
# A job's or a batch's receipt from Temporal's own command line, which reads TEMPORAL_ADDRESS and TEMPORAL_NAMESPACE.
#   examples/query_receipt.sh JOB
# The last folders are where unabridged installs that program, on Linux and on macOS.
for cache in "${UNABRIDGED_CACHE:-}" "${XDG_CACHE_HOME:-$HOME/.cache}/unabridged" "$HOME/Library/Caches/unabridged"; do
    for folder in "$cache"/programs/temporalio-cli*/bin; do PATH=$PATH:$folder; done
done
exec temporal workflow query --workflow-id "$1" --type receipt --output json
