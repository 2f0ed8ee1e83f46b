apiVersion: 1
providers:
  - name: unabridged
    type: file
    options: {path: /etc/grafana/dashboards}
