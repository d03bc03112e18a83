display_name: Root Cause Judge Extension
type: root_cause_judge
github_project: culprit/culprit

status:
  disable_codecov_badge: true
  class: extension
  stability:
    alpha: [extension]

tests:
  config:
    # Never called: the generated tests offer no run.
    endpoint: http://127.0.0.1:1/v1

attributes:
  direction:
    description: Whether the model read the tokens or wrote them.
    type: string
    enum: [input, output]
  reason:
    description: Why the run was skipped.
    type: string
    enum: [queue_full, max_wait, token_budget, no_content, shutdown, too_late, panic]
  result:
    description: How the call ended. Only an answered call can revise a verdict.
    type: string
    enum: [answered, malformed, no_step, timeout, error]

telemetry:
  metrics:
    extension_root_cause_judge_calls:
      enabled: true
      stability: alpha
      description: Calls to the model. A call and its retries count once.
      unit: "{call}"
      sum:
        value_type: int
        monotonic: true
      attributes: [result]
    extension_root_cause_judge_queue_size:
      enabled: true
      stability: alpha
      description: Memory of the runs that wait for the judge or are before it.
      unit: By
      gauge:
        value_type: int
        async: true
    extension_root_cause_judge_skips:
      enabled: true
      stability: alpha
      description: Runs that were not asked about, or whose answer came too late to be used.
      unit: "{run}"
      sum:
        value_type: int
        monotonic: true
      attributes: [reason]
    extension_root_cause_judge_tokens:
      enabled: true
      stability: alpha
      description: Tokens as the server counts them, or estimated where it gave no count.
      unit: "{token}"
      sum:
        value_type: int
        monotonic: true
      attributes: [direction]
