# Prometheus rules. docs/operating.md says what to do about each.
#
# A series appears with its first event, which `increase` does not see. So each alert on a rare event also
# fires for a series that is new.
groups:
  - name: unabridged
    rules:
      - alert: UnabridgedNoWorker
        expr: absent(unabridged_worker_memory_bytes)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No worker is being scraped. Jobs wait, and end incomplete when their queue budget is gone.

      - alert: UnabridgedServiceNotReady
        expr: sum(rate(unabridged_http_request_duration_seconds_count{route="/readyz", status="503"}[2m])) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The service lacks Temporal, the store or a worker. `unabridged doctor` says which.

      - alert: UnabridgedServiceErrors
        expr: |
          sum(rate(unabridged_http_request_duration_seconds_count{route=~"/v.*", status=~"5.."}[5m]))
            / sum(rate(unabridged_http_request_duration_seconds_count{route=~"/v.*"}[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: More than 5% of the service's answers are its own errors. Its log names them.

      - alert: UnabridgedQueueIsLong
        expr: histogram_quantile(0.9, sum by (le) (rate(unabridged_queue_age_seconds_bucket[10m]))) > 60
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Tasks wait over a minute for a converter. Add workers, or admit less.

      - alert: UnabridgedJobsTimedOut
        expr: |
          sum by (timeout_source) (
            increase(unabridged_verdicts_total{timeout_source=~"queue|processing"}[15m]) > 0
            or (unabridged_verdicts_total{timeout_source=~"queue|processing"} unless unabridged_verdicts_total offset 15m)
          )
        labels: {severity: warning}
        annotations:
          summary: Jobs ran out of their {{ $labels.timeout_source }} budget, and their text is incomplete or degraded.

      - alert: UnabridgedConvertersLost
        expr: |
          sum by (ending) (rate(unabridged_lease_use_count{ending=~"memory|killed|lost"}[15m]))
            / ignoring (ending) group_left sum(rate(unabridged_lease_use_count[15m])) > 0.05
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: More than 5% of the batches end as {{ $labels.ending }}. Look at the workers' memory and at the store.

      - alert: UnabridgedFewerComplete
        expr: |
          sum(rate(unabridged_verdicts_total{verdict!~"complete_.*"}[1h])) / sum(rate(unabridged_verdicts_total[1h]))
            > 0.2 + (
              sum(rate(unabridged_verdicts_total{verdict!~"complete_.*"}[1d] offset 1h))
                / sum(rate(unabridged_verdicts_total[1d] offset 1h))
              or vector(0)
            )
          and sum(increase(unabridged_verdicts_total[1h])) >= 20
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The share of incomplete jobs is 20 points above the day before. `unabridged explain` gives a job's cause.

      - alert: UnabridgedWorkerStalls
        expr: histogram_quantile(0.99, sum by (le, instance) (rate(unabridged_event_loop_lag_seconds_bucket[5m]))) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The worker {{ $labels.instance }} wakes over a second late. Leave it a core.

      - alert: UnabridgedCacheCorrupt
        expr: |
          sum by (tenant) (
            increase(unabridged_cache_decisions_total{lookup="corrupt"}[1h]) > 0
            or (unabridged_cache_decisions_total{lookup="corrupt"} unless unabridged_cache_decisions_total offset 1h)
          )
        labels: {severity: critical}
        annotations:
          summary: The store has lost bytes of {{ $labels.tenant }}. Run `unabridged cache verify` for that tenant.
