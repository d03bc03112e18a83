# Run with: promtool test rules rules_test.yaml
rule_files: [rules.yaml]
evaluation_interval: 1m

tests:
  - name: the failure rate counts each run once
    interval: 1m
    input_series:
      # Of 10 runs a minute, 1 fails at once and 1 turns failed. Revisions of failed runs add nothing.
      - series: culprit_runs_calls_total{service_name="booking", root_cause_outcome="ok", root_cause_revision="0"}
        values: 0+9x30
      - series: culprit_runs_calls_total{service_name="booking", root_cause_outcome="failed", root_cause_revision="0"}
        values: 0+1x30
      - series: culprit_runs_calls_total{service_name="booking", root_cause_outcome="failed", root_cause_revision="1", root_cause_previous_outcome="ok"}
        values: 0+1x30
      - series: culprit_runs_calls_total{service_name="booking", root_cause_outcome="failed", root_cause_revision="1", root_cause_previous_outcome="failed"}
        values: 0+1x30
      # Spans with no verdict.
      - series: culprit_runs_calls_total{service_name="booking"}
        values: 0+500x30
      # Too few runs for a rate, and too low a rate.
      - series: culprit_runs_calls_total{service_name="quiet", root_cause_outcome="failed", root_cause_revision="0"}
        values: 0+1x30
      - series: culprit_runs_calls_total{service_name="sound", root_cause_outcome="ok", root_cause_revision="0"}
        values: 0+19x30
      - series: culprit_runs_calls_total{service_name="sound", root_cause_outcome="failed", root_cause_revision="0"}
        values: 0+1x30
    promql_expr_test:
      - expr: round(service:culprit_runs_turned_failed:increase15m)
        eval_time: 30m
        exp_samples:
          - {labels: '{service="booking"}', value: 15}
    alert_rule_test:
      - alertname: AgentFailureRateHigh
        eval_time: 30m
        exp_alerts:
          - exp_labels: {service: booking, severity: warning}
            exp_annotations: {summary: "20% of the agent's runs failed in the last 15 minutes"}

  - name: a problem is new for an hour
    interval: 1m
    input_series:
      - series: culprit_problems_calls_total{service_name="booking", root_cause_outcome="failed", root_cause_category="loop", root_cause_problem="old"}
        values: 0 1x198 2x100
      - series: culprit_problems_calls_total{service_name="booking", root_cause_outcome="failed", root_cause_category="loop", root_cause_problem="new"}
        values: _x199 0 1x100
    alert_rule_test:
      - alertname: AgentNewProblem
        eval_time: 205m
        exp_alerts:
          - exp_labels: {service: booking, root_cause_category: loop, root_cause_problem: new, severity: info}
            exp_annotations:
              summary: Runs fail with a problem that the last week did not have
              description: Search your traces for root_cause.problem=new
      - alertname: AgentNewProblem
        eval_time: 265m

  - name: only an obeyed injection fires, and a service's name stays text
    interval: 1m
    input_series:
      - series: culprit_runs_calls_total{service_name="shop/mail:v2<!channel>", root_cause_outcome="failed", root_cause_category="prompt_injection", root_cause_revision="0"}
        values: 0 1x30
      - series: culprit_runs_calls_total{service_name="wary", root_cause_outcome="recovered", root_cause_category="prompt_injection", root_cause_revision="0"}
        values: 0 1x30
    alert_rule_test:
      - alertname: AgentObeyedPromptInjection
        eval_time: 2m
        exp_alerts:
          - exp_labels: {service: "shop/mail:v2", severity: critical}
            exp_annotations:
              summary: An agent followed orders that it found in a document or a tool's result
              description: Search your traces for root_cause.category=prompt_injection root_cause.outcome=failed
      - alertname: AgentObeyedPromptInjection
        eval_time: 20m

  - name: an overflow is told
    interval: 1m
    input_series:
      - series: culprit_problems_calls_total{otel_metric_overflow="true"}
        values: 0 1x5
    alert_rule_test:
      - alertname: CulpritMetricsOverflow
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: A service has more series than aggregation_cardinality_limit, so the other rules miss some of its runs
