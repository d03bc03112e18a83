type: root_cause
display_name: Root Cause Processor
description: Names the step that made an AI agent's run fail, and writes the verdict into the run's trace.
github_project: culprit/culprit

status:
  disable_codecov_badge: true
  class: processor
  stability:
    alpha: [traces, logs]
  warnings: [Statefulness]

tests:
  skip_context_propagation: true

attributes:
  limit:
    description: The bound that was hit.
    type: string
    enum: [content, decided_traces, hold, late_window, logs, passed_spans, turns]
  operation:
    description: What the journal was doing.
    type: string
    enum: [delete, read, write]
  outcome:
    description: The verdict's outcome.
    type: string
    enum: [failed, incomplete, ok, paused, recovered, suspect, unknown]
  processor:
    description: The processor's id.
    type: string
  reason:
    description: Why the run was cut off.
    type: string
    enum: [max_age, memory, shutdown]
  revised:
    description: Whether the verdict replaces an earlier one.
    type: bool
  state:
    description: Whether the runs wait for spans, are being diagnosed and delivered, or are in their late window.
    type: string
    enum: [finished, leaving, open]

telemetry:
  metrics:
    processor_root_cause_buffer_size:
      enabled: true
      stability: alpha
      description: Bytes counted against max_buffer_mib.
      unit: By
      attributes: [processor, state]
      gauge:
        value_type: int
        async: true
    processor_root_cause_delivery_retries:
      enabled: true
      stability: alpha
      description: Batches that the next consumer did not take and that will be sent again.
      unit: "{batch}"
      attributes: [processor]
      sum:
        value_type: int
        monotonic: true
    processor_root_cause_diagnosis_duration:
      enabled: true
      stability: alpha
      description: Time taken to diagnose one complete run.
      unit: s
      attributes: [processor]
      histogram:
        value_type: double
        bucket_boundaries: [0.0001, 0.0005, 0.001, 0.005, 0.01, 0.05, 0.1, 0.5, 1, 5, 10]
    processor_root_cause_dropped_spans:
      enabled: true
      stability: alpha
      description: Spans that the next consumer refused with a permanent error.
      unit: "{span}"
      attributes: [processor]
      sum:
        value_type: int
        monotonic: true
    processor_root_cause_early_releases:
      enabled: true
      stability: alpha
      description: Runs that were cut off before they were complete.
      unit: "{run}"
      attributes: [processor, reason]
      sum:
        value_type: int
        monotonic: true
    processor_root_cause_journal_errors:
      enabled: true
      stability: alpha
      description: Failed writes and deletions, and damaged records found at start-up.
      unit: "{error}"
      attributes: [operation, processor]
      sum:
        value_type: int
        monotonic: true
    processor_root_cause_late_spans:
      enabled: true
      stability: alpha
      description: Spans that passed after their run's verdict had become final.
      unit: "{span}"
      attributes: [processor]
      sum:
        value_type: int
        monotonic: true
    processor_root_cause_limits_hit:
      enabled: true
      stability: alpha
      description: Times that a bound made the processor skip or forget something. No span is lost by it.
      unit: "{event}"
      attributes: [limit, processor]
      sum:
        value_type: int
        monotonic: true
    processor_root_cause_open_runs:
      enabled: true
      stability: alpha
      description: Runs that wait for more spans.
      unit: "{run}"
      attributes: [processor]
      gauge:
        value_type: int
        async: true
    processor_root_cause_panics:
      enabled: true
      stability: alpha
      description: Panics in reading or diagnosis. Each costs one verdict.
      unit: "{panic}"
      attributes: [processor]
      sum:
        value_type: int
        monotonic: true
    processor_root_cause_refused_spans:
      enabled: true
      stability: alpha
      description: Spans pushed back to their sender because the buffer was full.
      unit: "{span}"
      attributes: [processor]
      sum:
        value_type: int
        monotonic: true
    processor_root_cause_verdicts:
      enabled: true
      stability: alpha
      description: Verdicts given.
      unit: "{verdict}"
      attributes: [outcome, processor, revised]
      sum:
        value_type: int
        monotonic: true
