groups:
  - name: culprit
    rules:
      # Both rules cut the service's name at the first character that a chat could take for a mention or a link.
      - record: outcome:culprit_runs:increase15m
        expr: |
          sum by (service, root_cause_outcome, root_cause_category, root_cause_revision, root_cause_previous_outcome) (
            label_replace(increase(culprit_runs_calls_total{root_cause_outcome!=""}[15m]),
              "service", "$1", "service_name", `(?s)((?::?[\pL\pN_. -]/?)*).*`))

      - record: problem:culprit_failed_runs:increase1h
        expr: |
          sum by (service, root_cause_category, root_cause_problem) (
            label_replace(increase(culprit_problems_calls_total{root_cause_outcome="failed"}[1h]),
              "service", "$1", "service_name", `(?s)((?::?[\pL\pN_. -]/?)*).*`))

      # A run counts once, at its first verdict.
      - record: service:culprit_runs:increase15m
        expr: sum by (service) (outcome:culprit_runs:increase15m{root_cause_revision="0"})

      # Failed at once, or turned failed by a late span or evaluation.
      - record: service:culprit_failed_runs:increase15m
        expr: sum by (service) (outcome:culprit_runs:increase15m{root_cause_outcome="failed", root_cause_previous_outcome!="failed"})

      - record: service:culprit_runs_turned_failed:increase15m
        expr: sum by (service) (outcome:culprit_runs:increase15m{root_cause_outcome="failed", root_cause_previous_outcome!~"failed|"})

      - alert: AgentFailureRateHigh
        expr: service:culprit_failed_runs:increase15m / (service:culprit_runs:increase15m >= 20) > 0.1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value | humanizePercentage }} of the agent's runs failed in the last 15 minutes"

      - alert: AgentNewProblem
        expr: |
          problem:culprit_failed_runs:increase1h > 0
          unless max_over_time(problem:culprit_failed_runs:increase1h[7d] offset 1h) > 0
        labels:
          severity: info
        annotations:
          summary: Runs fail with a problem that the last week did not have
          description: Search your traces for root_cause.problem={{ $labels.root_cause_problem }}

      - alert: AgentObeyedPromptInjection
        expr: sum by (service) (outcome:culprit_runs:increase15m{root_cause_outcome="failed", root_cause_category="prompt_injection"}) > 0
        labels:
          severity: critical
        annotations:
          summary: An agent followed orders that it found in a document or a tool's result
          description: Search your traces for root_cause.category=prompt_injection root_cause.outcome=failed

      - alert: CulpritMetricsOverflow
        expr: |
          sum(increase(culprit_runs_calls_total{otel_metric_overflow="true"}[15m])) > 0
          or sum(increase(culprit_problems_calls_total{otel_metric_overflow="true"}[15m])) > 0
        labels:
          severity: warning
        annotations:
          summary: A service has more series than aggregation_cardinality_limit, so the other rules miss some of its runs
