#!/bin/sh
# Make Temporal's two databases, or bring their schemas up to this image's version. Each step is safe to repeat.
set -eu

sql_tool() {
    temporal-sql-tool --plugin postgres12 --endpoint postgres --port 5432 --user temporal --database "$@"
}

migrate() {
    sql_tool "$1" create-database
    sql_tool "$1" setup-schema --version 0.0
    sql_tool "$1" update-schema --schema-dir "/etc/temporal/schema/postgresql/v12/$2/versioned"
}

migrate temporal temporal
migrate temporal_visibility visibility
