#!/bin/sh
# Make the namespace TEMPORAL_NAMESPACE at TEMPORAL_ADDRESS, with our search attributes. It is safe to run again.
set -eu
: "${TEMPORAL_ADDRESS:?}" "${TEMPORAL_NAMESPACE:?}"

# The server may still be starting, and its parts learn of a new namespace one by one.
patiently() {
    for _ in $(seq 90); do
        "$@" >/dev/null 2>&1 && return
        sleep 2
    done
    "$@"
}

# Some of Temporal's commands pass over the variable, and take the namespace `default`.
in_namespace() {
    temporal "$@" --namespace "$TEMPORAL_NAMESPACE"
}

make_namespace() {
    in_namespace operator namespace describe || in_namespace operator namespace create --retention 72h
}

patiently make_namespace
for name in UnabridgedVerdict UnabridgedClass UnabridgedTimeoutSource; do
    patiently in_namespace operator search-attribute create --type Keyword --name "$name"
    patiently in_namespace workflow count --query "$name = ''"
done
echo "The namespace $TEMPORAL_NAMESPACE is ready."
