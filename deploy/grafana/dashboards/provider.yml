apiVersion: 1
providers:
  - name: nextq
    options:
      path: /etc/grafana/provisioning/dashboards
