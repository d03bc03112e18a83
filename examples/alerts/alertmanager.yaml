route:
  receiver: on-call
  group_by: [alertname, service]
  group_wait: 30s
  group_interval: 5m

receivers:
  # Put your pager, chat or mail here.
  - name: on-call
    webhook_configs:
      - url: http://localhost:5001/
        send_resolved: true
