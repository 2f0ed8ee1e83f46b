# promtool test rules deploy/monitoring/alerts.test.yaml
rule_files: [alerts.yaml]
tests:
  - name: a sound fleet raises nothing
    interval: 1m
    input_series:
      - {series: 'unabridged_worker_memory_bytes{part="worker"}', values: 1+0x200}
      - {series: 'unabridged_http_request_duration_seconds_count{route="/readyz", status="200"}', values: 0+6x200}
      - {series: 'unabridged_http_request_duration_seconds_count{route="/v1/jobs", status="202"}', values: 0+99x200}
      - {series: 'unabridged_http_request_duration_seconds_count{route="/v1/jobs", status="503"}', values: 0+1x200}
      - {series: 'unabridged_queue_age_seconds_bucket{le="5"}', values: 0+9x200}
      - {series: 'unabridged_queue_age_seconds_bucket{le="+Inf"}', values: 0+9x200}
      - {series: 'unabridged_lease_use_count{ending="done"}', values: 0+99x200}
      - {series: 'unabridged_lease_use_count{ending="lost"}', values: 0+1x200}
      - {series: 'unabridged_verdicts_total{verdict="complete_declared_quality", timeout_source="none"}', values: 0+5x200}
      - {series: 'unabridged_verdicts_total{verdict="failed", timeout_source="none"}', values: 0+5x200}
      - {series: 'unabridged_verdicts_total{verdict="partial_resumable", timeout_source="queue"}', values: 1+0x200}
      - {series: 'unabridged_cache_decisions_total{lookup="corrupt", tenant="a"}', values: 1+0x200}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 180m, exp_samples: []}

  - name: each fault raises its alert, a rare one at its first event
    interval: 1m
    input_series:
      - {series: 'unabridged_http_request_duration_seconds_count{route="/readyz", status="503"}', values: 0+6x200}
      - {series: 'unabridged_http_request_duration_seconds_count{route="/v1/jobs", status="503"}', values: 0+1x200}
      - {series: 'unabridged_queue_age_seconds_bucket{le="60"}', values: 0+1x200}
      - {series: 'unabridged_queue_age_seconds_bucket{le="300"}', values: 0+9x200}
      - {series: 'unabridged_queue_age_seconds_bucket{le="+Inf"}', values: 0+9x200}
      - {series: 'unabridged_event_loop_lag_seconds_bucket{le="1"}', values: 0+1x200}
      - {series: 'unabridged_event_loop_lag_seconds_bucket{le="5"}', values: 0+9x200}
      - {series: 'unabridged_event_loop_lag_seconds_bucket{le="+Inf"}', values: 0+9x200}
      - {series: 'unabridged_lease_use_count{ending="done"}', values: 0+9x200}
      - {series: 'unabridged_lease_use_count{ending="memory"}', values: 0+1x200}
      - {series: 'unabridged_verdicts_total{verdict="complete_declared_quality", timeout_source="none"}', values: 0+5x200}
      - {series: 'unabridged_verdicts_total{verdict="failed", timeout_source="none"}', values: _x130 0+5x70}
      - {series: 'unabridged_verdicts_total{verdict="partial_resumable", timeout_source="queue"}', values: _x175 1+0x25}
      - {series: 'unabridged_cache_decisions_total{lookup="corrupt", tenant="a"}', values: _x175 1+0x25}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 180m
        exp_samples:
          - {labels: '{alertname="UnabridgedNoWorker"}', value: 1}
          - {labels: '{alertname="UnabridgedServiceNotReady"}', value: 1}
          - {labels: '{alertname="UnabridgedServiceErrors"}', value: 1}
          - {labels: '{alertname="UnabridgedQueueIsLong"}', value: 1}
          - {labels: '{alertname="UnabridgedJobsTimedOut"}', value: 1}
          - {labels: '{alertname="UnabridgedConvertersLost"}', value: 1}
          - {labels: '{alertname="UnabridgedFewerComplete"}', value: 1}
          - {labels: '{alertname="UnabridgedWorkerStalls"}', value: 1}
          - {labels: '{alertname="UnabridgedCacheCorrupt"}', value: 1}
