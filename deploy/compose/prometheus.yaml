global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yaml]

scrape_configs:
  - job_name: unabridged-worker
    # Compose gives the name one address for each replica.
    dns_sd_configs:
      - {names: [worker], type: A, port: 9464}
  - job_name: unabridged-service
    static_configs:
      - targets: ["service:3002"]
