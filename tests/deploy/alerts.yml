rule_files: [../../deploy/prometheus/rules.yml]
group_eval_order: [nextq-rates, nextq-alerts]

tests:
  - name: a healthy suite raises nothing, whatever its callers get wrong
    interval: 1m
    input_series:
      - {series: 'up{job="nextq", service="orchestrator", instance="a"}', values: 1x30}
      - {series: 'up{job="nextq", service="orchestrator", instance="b"}', values: 0x30}
      - {series: 'up{job="nextq", service="retriever"}', values: 1x30}
      - {series: 'up{job="nextq", service="similarity-scorer"}', values: 1x30}
      - {series: 'up{job="nextq", service="reader"}', values: 1x30}
      - {series: 'up{job="nextq", service="reader-failure-classifier"}', values: 1x30}
      - {series: 'up{job="nextq", service="question-generator"}', values: 1x30}
      - {series: 'up{job="nextq", service="web"}', values: 1x30}
      - {series: 'nextq_calls_total{service="orchestrator", status="OK"}', values: 0+60x30}
      - {series: 'nextq_calls_total{service="orchestrator", status="INVALID_ARGUMENT"}', values: 0+60x30}
      - {series: 'nextq_model_queue_depth{model="encoder-en"}', values: 0x25 4000x4}
      - {series: 'nextq_quiz_events_total{event="asked"}', values: 0+3x30}
      - {series: 'nextq_quiz_events_total{event="skipped"}', values: 0+1x30}
      - {series: 'nextq_ask_replies_total{outcome="answered"}', values: 0+1x30}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 30m, exp_samples: []}
      - expr: nextq:skipped_questions:ratio
        eval_time: 30m
        exp_samples: [{labels: "nextq:skipped_questions:ratio", value: 0.25}]
      - expr: nextq:abstained_replies:ratio
        eval_time: 30m
        exp_samples: [{labels: "nextq:abstained_replies:ratio", value: 0}]

  - name: each fault raises its alert
    interval: 1m
    input_series:
      - {series: 'up{job="nextq", service="orchestrator"}', values: 1x30}
      - {series: 'up{job="nextq", service="retriever"}', values: 1x10 stale}
      - {series: 'up{job="nextq", service="similarity-scorer"}', values: 1x30}
      - {series: 'up{job="nextq", service="reader"}', values: 1x10 0x20}
      - {series: 'up{job="nextq", service="reader-failure-classifier"}', values: 1x30}
      - {series: 'up{job="nextq", service="question-generator"}', values: 1x30}
      - {series: 'up{job="nextq", service="web"}', values: 1x30}
      - {series: 'nextq_calls_total{service="orchestrator", status="OK"}', values: 0+80x30}
      - {series: 'nextq_calls_total{service="orchestrator", status="UNAVAILABLE"}', values: 0+10x30}
      - {series: 'nextq_calls_total{service="orchestrator", status="RESOURCE_EXHAUSTED"}', values: 0+10x30}
      - {series: 'nextq_call_seconds_bucket{method="/nextq.v1.QuizService/SubmitAnswer", le="1.0"}', values: 0+80x30}
      - {series: 'nextq_call_seconds_bucket{method="/nextq.v1.QuizService/SubmitAnswer", le="2.5"}', values: 0+100x30}
      - {series: 'nextq_call_seconds_bucket{method="/nextq.v1.QuizService/SubmitAnswer", le="+Inf"}', values: 0+100x30}
      - {series: 'nextq_model_queue_depth{service="similarity-scorer", model="verifier-en"}', values: 500x30}
      - {series: 'process_start_time_seconds{job="nextq", service="question-generator"}', values: 0+60x30}
    promql_expr_test:
      - expr: count by (alertname, service) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="NextqQuizzesDown", service="retriever"}', value: 1}
          - {labels: '{alertname="NextqReadingDown", service="reader"}', value: 1}
          - {labels: '{alertname="NextqCallsFailing", service="orchestrator"}', value: 1}
          - {labels: '{alertname="NextqCallsRefused", service="orchestrator"}', value: 1}
          - {labels: '{alertname="NextqTurnsSlow"}', value: 1}
          - {labels: '{alertname="NextqQueueLong", service="similarity-scorer"}', value: 1}
          - {labels: '{alertname="NextqRestarting", service="question-generator"}', value: 1}
