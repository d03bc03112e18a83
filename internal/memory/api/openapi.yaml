openapi: 3.1.0
info:
  title: Culprit memory
  version: "1"
  description: >-
    Problems, the fixes tried on them, and recommendations. Wherever an agent is asked for, its id will do, or a
    label or name that only one agent has. Errors are 400 (bad input), 401, 403 (foreign Host, cross-site write or no
    tenant), 404, 409, 413, and 503 when the database is unavailable, in which case the request can be sent again.
servers:
  - url: http://localhost:4380
paths:
  /health:
    get:
      summary: Whether the database answers
      responses:
        "200": {description: It does, content: {application/json: {schema: {type: object, required: [status], properties: {status: {const: ok}}}}}}
        default: &error {$ref: "#/components/responses/Error"}
  /api/v1/openapi.yaml:
    get:
      summary: This file
      responses:
        "200": {description: The file, content: {application/yaml: {}}}
  /api/v1/agents:
    get:
      summary: List the fleet
      responses:
        "200":
          description: All agents
          content:
            application/json:
              schema: {type: object, required: [agents], properties: {agents: {type: array, items: {$ref: "#/components/schemas/Agent"}}}}
        default: *error
  /api/v1/agents/{id}:
    parameters: [&id {$ref: "#/components/parameters/id"}]
    get:
      summary: An agent and its latest incidents
      responses:
        "200":
          description: The agent
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Agent"
                properties: {incidents: &incidents {type: array, items: {$ref: "#/components/schemas/Incident"}}}
        default: *error
  /api/v1/problems:
    get:
      summary: List problems, the latest first
      parameters:
        - &agent {$ref: "#/components/parameters/agent"}
        - {name: category, in: query, schema: &string {type: string}}
        - {name: since, in: query, description: A date or a time., schema: *string}
        - &limit {$ref: "#/components/parameters/limit"}
        - &offset {$ref: "#/components/parameters/offset"}
      responses:
        "200":
          description: A page
          content:
            application/json:
              schema:
                type: object
                required: [problems]
                properties:
                  problems: {type: array, items: {$ref: "#/components/schemas/Problem"}}
                  next_offset: &next {type: integer, description: Absent on the last page.}
        default: *error
    post:
      summary: Store a problem described in words, so that attempts can be recorded on it
      requestBody: &described {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Description"}}}}
      responses:
        "201": &problem {description: The problem, content: {application/json: {schema: {$ref: "#/components/schemas/Problem"}}}}
        default: *error
  /api/v1/problems/{id}:
    parameters: [*id]
    get:
      summary: A problem with its latest incidents and example runs
      parameters: [*agent]
      responses:
        "200":
          description: The problem
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties:
                  incidents: *incidents
                  examples: {type: array, items: {$ref: "#/components/schemas/Example"}}
                  replays: {type: array, items: {$ref: "#/components/schemas/Attempt"}}
        default: *error
  /api/v1/problems/{id}/recommendation:
    parameters: [*id]
    get:
      summary: What to try, for an agent or for the fleet
      parameters: [*agent, &reword {$ref: "#/components/parameters/reword"}]
      responses:
        "200": &analysis {description: The recommendation, content: {application/json: {schema: {$ref: "#/components/schemas/Analysis"}}}}
        default: *error
  /api/v1/problems/{id}/attempts:
    parameters: [*id]
    get:
      summary: List what was tried, the latest first
      parameters: [*limit, *offset]
      responses:
        "200":
          description: A page
          content:
            application/json:
              schema:
                type: object
                required: [attempts]
                properties: {attempts: {type: array, items: {$ref: "#/components/schemas/Attempt"}}, next_offset: *next}
        default: *error
    post:
      summary: Record an attempt
      description: Each request makes a new attempt, unless it repeats an idempotency key. A key with another body is a 409.
      parameters: [{name: Idempotency-Key, in: header, schema: {type: string, maxLength: 255}}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Report"
              required: [fix]
              properties:
                agent: {type: string, description: Optional when only one agent has had the problem.}
                idempotency_key: *string
                replay: {type: boolean, description: "Tried only in a replay. It needs agent, replaces the last replay of this fix, and counts in no recommendation."}
      responses:
        "201": {description: It is stored durably, content: &attempt {application/json: {schema: {$ref: "#/components/schemas/Attempt"}}}}
        "200": {description: The attempt that the key made before, content: *attempt}
        default: *error
  /api/v1/problems/{id}/mute:
    parameters: [*id]
    put:
      summary: Keep a problem out of Slack and Alertmanager
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [until], properties: {until: {type: string, description: "A time, or a date, which means its start in UTC."}}}
      responses: {"200": *problem, default: *error}
    delete:
      summary: End the mute
      responses: {"200": *problem, default: *error}
  /api/v1/attempts/{id}:
    parameters: [*id]
    get:
      summary: One attempt
      responses: {"200": {description: The attempt, content: *attempt}, default: *error}
    patch:
      summary: Correct an attempt
      description: Fields left out stay as they are. An outcome given here overrules traffic for good.
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Report"}}}}
      responses: {"200": {description: The attempt, content: *attempt}, default: *error}
  /api/v1/analyses:
    post:
      summary: What to try for a problem described in words. Nothing is stored
      parameters: [*reword]
      requestBody: *described
      responses: {"200": *analysis, default: *error}
  /api/v1/runs/{id}:
    parameters: [*id]
    get:
      summary: What is stored of a run, by its trace id
      responses:
        "200": &run {description: The run, content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}}
        default: *error
    delete:
      summary: Erase all that is stored of a trace
      responses:
        "200": &erased
          description: The number of records that were erased
          content: {application/json: {schema: {type: object, required: [erased], properties: {erased: &integer {type: integer}}}}}
        default: *error
  /api/v1/runs/{id}/outcome:
    parameters: [*id]
    post:
      summary: Say how a run went, as with a thumbs-down, and get its suspects
      description: For a day, a changed outcome also sends a revised verdict. After that it still counts, but has no suspects and joins no problem.
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, required: [outcome], properties: {outcome: {enum: [failed, ok]}, notes: *string}}}}
      responses: {"200": *run, default: *error}
  /api/v1/runs/{id}/correction:
    parameters: [*id]
    put:
      summary: Correct a verdict
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Correction"}}}}
      responses: {"200": *run, default: *error}
  /api/v1/runs/{id}/warnings:
    parameters: [*id]
    get:
      summary: The early warnings of a run, which may still be open
      description: A run that is not known has none. Warnings are kept for a day.
      responses:
        "200":
          description: The warnings, by step
          content:
            application/json:
              schema:
                type: object
                required: [warnings]
                properties:
                  warnings:
                    type: array
                    items:
                      type: object
                      required: [step, similarity, evidence, note]
                      properties: {step: *integer, similarity: {type: number}, evidence: *string, note: *string}
        default: *error
  /api/v1/landscapes:
    get:
      summary: The landscapes of recent runs, as culprit landscape --format json gives them
      responses:
        "200": {description: The report as of the last rebuild, content: {application/json: {schema: {type: object, required: [tasks, supply, demand]}}}}
        default: *error
  /api/v1/conversations/{id}:
    parameters: [*id]
    delete:
      summary: Erase all that is stored of a conversation
      responses: {"200": *erased, default: *error}
  /api/v1/labels:
    get:
      summary: The corrections, as labels for culprit eval
      responses:
        "200": {description: One correction a line, content: {application/jsonl: {}}}
        default: *error
  /api/v1/history:
    get:
      summary: Export incidents and attempts
      parameters: [{name: format, in: query, schema: {enum: [jsonl, csv], default: jsonl}}]
      responses:
        "200": {description: One attempt a line, content: &history {application/jsonl: {}, text/csv: {}}}
        default: *error
    post:
      summary: Import past incidents, all or none
      requestBody: {required: true, content: *history}
      responses:
        "200":
          description: What was added, and how many rows were stored already
          content:
            application/json:
              schema:
                type: object
                required: [incidents, attempts, known]
                properties: {incidents: *integer, attempts: *integer, known: *integer, unused_columns: &strings {type: array, items: *string}}
        default: *error
components:
  parameters:
    id: {name: id, in: path, required: true, schema: *string}
    agent: {name: agent, in: query, schema: *string}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 500, default: 50}}
    offset: {name: offset, in: query, schema: {type: integer, minimum: 0}}
    reword: {name: reword, in: query, description: "With false, no model is asked to reword the result.", schema: &boolean {type: boolean}}
  responses:
    Error:
      description: What was wrong
      content: {application/json: {schema: {type: object, required: [error], properties: {error: *string}}}}
  schemas:
    Agent:
      type: object
      required: [id, service, name, environment]
      properties: {id: *string, service: *string, name: *string, environment: *string}
    Description:
      type: object
      required: [description]
      properties: {description: *string, category: *string, agent: *string}
    Problem:
      type: object
      required: [id, category, summary, runs, agents]
      properties:
        id: {type: string, description: The `problem` of a verdict.}
        category: *string
        summary: *string
        wording: {type: string, description: What searches compare.}
        runs: {type: integer, description: The failed and suspect runs that had it.}
        agents: *strings
        first_seen: &time {type: string, format: date-time}
        last_seen: *time
        muted_until: *time
    Incident:
      type: object
      required: [id, problem, agent, source, runs]
      properties:
        id: *string
        problem: *string
        agent: *string
        source: {enum: [traffic, reported, imported, synthetic]}
        runs: *integer
        first_seen: *time
        last_seen: *time
        resolved_at: {type: string, format: date-time, description: Absent while it is open.}
        fixed_in: *string
        reopened: *integer
        follows: {type: string, description: The previous incident of this problem on this agent.}
        outcome_at: *time
    Report:
      type: object
      properties:
        fix: {type: string, maxLength: 250}
        kind: {type: string, examples: [prompt, tool, config, model]}
        outcome: {enum: [success, partial, failed, unknown], default: unknown}
        cause: *string
        notes: *string
        minutes: {type: number, minimum: 0}
        version: {type: string, description: The service.version that ships the fix. Traffic then settles an unknown outcome.}
    Attempt:
      $ref: "#/components/schemas/Report"
      required: [id, incident, problem, agent, fix, outcome, at, observed]
      properties:
        id: *string
        incident: *string
        problem: *string
        agent: *string
        at: *time
        observed: {type: boolean, description: Traffic decided the outcome.}
        observation: {type: string, description: The rates before and after.}
        replay: {type: boolean, description: It was tried only in a replay.}
        overruled: {type: boolean, description: A person corrected the outcome.}
        advised: {type: string, description: The fix that was recommended when this was recorded.}
    Counts:
      type: object
      required: [successes, partials, failures]
      properties: {successes: *integer, partials: *integer, failures: *integer}
    Tally:
      $ref: "#/components/schemas/Counts"
      required: [fix, score, record]
      properties:
        fix: *string
        kind: *string
        score: {type: number}
        record: {type: string, examples: [worked 4 times of 5]}
        on_this_agent: {$ref: "#/components/schemas/Counts"}
        worked_on: *strings
    Analysis:
      type: object
      required: [fix, confidence, summary, checks, alternatives, evidence, worked_elsewhere, similar, searched]
      properties:
        problem: *string
        agent: *string
        incident: *string
        fix: {type: string, description: Empty when nothing has worked.}
        confidence: {enum: [high, medium, low, insufficient_data]}
        summary: *string
        reworded: {type: string, description: A model's account of the rest.}
        winner: {$ref: "#/components/schemas/Tally"}
        checks:
          type: array
          items: {type: object, properties: {level: {enum: [high, medium, low, downgrade]}, rule: *string, met: *boolean, numbers: *string}}
        alternatives: {type: array, items: {$ref: "#/components/schemas/Tally", properties: {reason: *string}}}
        evidence: {type: array, items: {$ref: "#/components/schemas/Attempt", properties: {this_agent: *boolean, age_days: *integer}}}
        worked_elsewhere: {type: array, items: {$ref: "#/components/schemas/Tally"}}
        similar:
          type: array
          maxItems: 15
          items:
            $ref: "#/components/schemas/Incident"
            properties: {summary: *string, match: {enum: [same_problem, words, meaning]}, similarity: {type: number}, this_agent: *boolean}
        searched: {type: object, properties: {wording: *string, symptoms: *strings, by_meaning: *boolean, related: *integer}}
    Example:
      type: object
      properties:
        trace_id: *string
        problem: *string
        incident: *string
        agent: *string
        time: *time
        verdict: {description: The record that the verdict exporter sends.}
        view: {description: "The run's steps, masked, as the pages show them."}
    Correction:
      type: object
      required: [failed]
      properties:
        failed: *boolean
        root_cause_span_ids: *strings
        category: *string
        notes: *string
        trace_id: {type: string, readOnly: true}
        at: {type: string, format: date-time, readOnly: true}
    Run:
      type: object
      required: [trace_id, agent, outcome, suspects]
      properties:
        trace_id: *string
        revision: *integer
        partial: *boolean
        agent: *string
        version: *string
        time: *time
        outcome: {enum: [ok, recovered, suspect, failed, paused, incomplete, unknown]}
        problem: *string
        incident: *string
        corrected: *boolean
        suspects: &suspects {type: array, items: {description: As in a verdict.}}
        diagnosis:
          type: object
          properties: {processor: *string, span_id: *string, problem: *string, category: *string, fault: *string, confidence: *string, summary: *string, wording: *string, suspects: *suspects}
        example: {$ref: "#/components/schemas/Example"}
        correction: {$ref: "#/components/schemas/Correction"}
