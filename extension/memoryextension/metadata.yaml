type: root_cause_memory
display_name: Root Cause Memory Extension
description: Remembers the fixes tried on an AI agent's problems, and tells the next verdict what worked.
github_project: culprit/culprit

status:
  disable_codecov_badge: true
  class: extension
  stability:
    alpha: [extension]

tests:
  # Starting creates a file and listens on a port, so extension_test.go does it in a folder of its own.
  skip_lifecycle: true

attributes:
  job:
    description: The work that failed.
    type: string
    enum: [embed, expire, landscapes, revise, reword, settle, snapshot, store, view, warnings]

telemetry:
  metrics:
    extension_root_cause_memory_dropped_runs:
      enabled: true
      stability: alpha
      description: Runs that were not remembered, because the queue was full or the database was down at shutdown.
      unit: "{run}"
      sum:
        value_type: int
        monotonic: true
    extension_root_cause_memory_errors:
      enabled: true
      stability: alpha
      description: Failures of the database or of a model, outside requests to the API.
      unit: "{error}"
      attributes: [job]
      sum:
        value_type: int
        monotonic: true
    extension_root_cause_memory_stored_runs:
      enabled: true
      stability: alpha
      description: Runs and revisions that went from the queue to the database.
      unit: "{run}"
      sum:
        value_type: int
        monotonic: true
