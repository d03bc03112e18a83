global:
  scrape_interval: 10s
  evaluation_interval: 10s

rule_files: [rules.yaml]

alerting:
  alertmanagers:
    - static_configs:
        - targets: ["localhost:9093"]

scrape_configs:
  - job_name: culprit
    static_configs:
      - targets: ["localhost:8889"]
