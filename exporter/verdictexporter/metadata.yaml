display_name: Verdict Exporter
type: verdict
github_project: culprit/culprit

sending_queue:
  support: has_overrides
  rationale: The queue holds verdicts, not batches of spans, and one consumer keeps a run's revisions in order.
  overrides:
    enabled: true
    sizer: items
    queue_size: 50000
    num_consumers: 1
    batch:
      enabled: false

status:
  disable_codecov_badge: true
  class: exporter
  stability:
    alpha: [traces]

tests:
  config:
    webhook:
      # Never called: the generated tests' spans carry no verdict.
      endpoint: http://127.0.0.1:1

telemetry:
  metrics:
    exporter_verdict_slack_failed_posts:
      enabled: true
      stability: alpha
      description: Messages that Slack did not take, whether or not they are tried again.
      unit: "{message}"
      sum:
        value_type: int
        monotonic: true
