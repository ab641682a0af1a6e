# The rules and the dashboard expect job="nextq", and a `service` label that holds the service's name.
groups:
  - name: nextq-rates
    rules:
      - record: service:nextq_replicas:up
        expr: count by (service) (up{job="nextq"} == 1)
      - record: nextq:turn_seconds:p95
        expr: |
          histogram_quantile(0.95, sum by (le) (
            rate(nextq_call_seconds_bucket{method="/nextq.v1.QuizService/SubmitAnswer"}[5m])))
      # A caller's own mistakes are not the suite's failures.
      - record: service:nextq_failed_calls:ratio
        expr: |
          sum by (service) (rate(nextq_calls_total{status=~"INTERNAL|UNAVAILABLE|DEADLINE_EXCEEDED"}[5m]))
          / sum by (service) (rate(nextq_calls_total[5m]))
      - record: service:nextq_refused_calls:ratio
        expr: |
          sum by (service) (rate(nextq_calls_total{status="RESOURCE_EXHAUSTED"}[5m]))
          / sum by (service) (rate(nextq_calls_total[5m]))
      # Hours rather than minutes: one class gives too few events for a shorter window.
      - record: nextq:skipped_questions:ratio
        expr: |
          (sum(rate(nextq_quiz_events_total{event="skipped"}[1h])) or vector(0))
          / sum(rate(nextq_quiz_events_total{event=~"skipped|asked"}[1h]))
      - record: nextq:abstained_replies:ratio
        expr: |
          (sum(rate(nextq_ask_replies_total{outcome!="answered"}[1h])) or vector(0))
          / sum(rate(nextq_ask_replies_total[1h]))

  - name: nextq-alerts
    rules:
      - alert: NextqQuizzesDown
        expr: |
          absent(service:nextq_replicas:up{service="orchestrator"})
          or absent(service:nextq_replicas:up{service="retriever"})
          or absent(service:nextq_replicas:up{service="similarity-scorer"})
          or absent(service:nextq_replicas:up{service="web"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "The {{ $labels.service }} is down, so quizzes cannot go on."
      - alert: NextqReadingDown
        expr: |
          absent(service:nextq_replicas:up{service="reader"})
          or absent(service:nextq_replicas:up{service="reader-failure-classifier"})
          or absent(service:nextq_replicas:up{service="question-generator"})
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.service }} is down. Quizzes go on, but answering or writing questions does not."
      - alert: NextqCallsFailing
        expr: service:nextq_failed_calls:ratio > 0.05
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The {{ $labels.service }} fails {{ $value | humanizePercentage }} of its calls. Check Redis and the logs."
      - alert: NextqCallsRefused
        expr: service:nextq_refused_calls:ratio > 0.05
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.service }} refuses calls: it is overloaded, Redis is full, or a learner is past the rate limit."
      - alert: NextqTurnsSlow
        expr: nextq:turn_seconds:p95 > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: One turn in twenty takes more than a second.
      - alert: NextqQueueLong
        expr: min_over_time(nextq_model_queue_depth[15m]) > 100
        labels: {severity: warning}
        annotations:
          summary: "More than 100 inputs have waited for {{ $labels.model }} throughout the last 15 minutes."
      - alert: NextqRestarting
        expr: changes(process_start_time_seconds{job="nextq"}[15m]) > 2
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.service }} keeps restarting. It may be running out of memory."
