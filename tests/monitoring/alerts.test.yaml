# For `promtool test rules`. Each alert fires on its own trouble, and none on a healthy day.
rule_files: [../../helm/files/alerts.yaml]
evaluation_interval: 1m
tests:
  - name: a healthy day
    interval: 1m
    input_series:
      - {series: 'chartside_question_capacity{job="c"}', values: 32x300}
      - {series: 'chartside_answers_total{job="c",status="answered"}', values: 0+200x300}
      - {series: 'chartside_answers_total{job="c",status="incomplete"}', values: 0+5x300}
      - {series: 'chartside_answers_total{job="c",status="busy"}', values: 0+1x300}
      - {series: 'chartside_part_failures_total{job="c",part="fhir"}', values: 0+2x300}
      - {series: 'chartside_audit_failures_total{job="c"}', values: 0x300}
      - {series: 'chartside_audit_backlog_seconds{job="c"}', values: 2x300}
      - {series: 'chartside_certification_state{job="c",state="certified"}', values: 1x300}
      - {series: 'chartside_certification_state{job="c",state="failed"}', values: 0x300}
      - {series: 'chartside_certification_state{job="c",state="lapsed"}', values: 0x300}
      - {series: 'chartside_certification_age_seconds{job="c"}', values: 68400+60x300}
      - {series: 'chartside_answer_seconds_bucket{job="c",le="30"}', values: 0+199x300}
      - {series: 'chartside_answer_seconds_bucket{job="c",le="60"}', values: 0+200x300}
      - {series: 'chartside_answer_seconds_bucket{job="c",le="+Inf"}', values: 0+200x300}
      - {series: 'chartside_cache_lookups_total{job="c",result="hit"}', values: 0+100x300}
      - {series: 'chartside_cache_lookups_total{job="c",result="error"}', values: 3x300}
      - {series: 'chartside_feedback_total{job="c",verdict="right"}', values: 0+1x300}
      - {series: 'chartside_feedback_total{job="c",verdict="wrong"}', values: 0x150 2x150}
    promql_expr_test:
      - {expr: "count_over_time(ALERTS[5h])", eval_time: 5h, exp_samples: []}

  - name: a blip in the cache, and one incomplete answer on a quiet night
    interval: 1m
    input_series:
      - {series: 'chartside_question_capacity{job="c"}', values: 32x60}
      - {series: 'chartside_cache_lookups_total{job="c",result="error"}', values: 0x5 9x55}
      - {series: 'chartside_answers_total{job="c",status="incomplete"}', values: 0x5 1x55}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[1h])', eval_time: 1h, exp_samples: []}

  - name: nothing is scraped
    interval: 1m
    input_series:
      - {series: 'chartside_question_capacity{job="c"}', values: 32x5 stale}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 12m
        exp_samples: [{labels: '{alertname="ChartsideDown"}', value: 1}]

  - name: the FHIR server fails a fifth of the questions, and the model none
    interval: 1m
    input_series:
      - {series: 'chartside_answers_total{job="c",status="answered"}', values: 0+8x30}
      - {series: 'chartside_answers_total{job="c",status="error"}', values: 0+2x30}
      - {series: 'chartside_part_failures_total{job="c",part="fhir"}', values: 0+2x30}
      - {series: 'chartside_part_failures_total{job="c",part="model"}', values: 0x30}
    alert_rule_test:
      - alertname: ChartsidePartFailing
        eval_time: 25m
        exp_alerts:
          - exp_labels: {job: c, part: fhir, severity: critical}
            exp_annotations:
              summary: The part "fhir" fails 20% of questions.
              runbook: docs/monitoring.md#chartsidepartfailing

  - name: the audit, the cache and the service's capacity all give way
    interval: 1m
    input_series:
      - {series: 'chartside_question_capacity{job="c"}', values: 32x90}
      - {series: 'chartside_audit_failures_total{job="c"}', values: 0+1x90}
      - {series: 'chartside_audit_backlog_seconds{job="c"}', values: 0+60x90}
      - {series: 'chartside_cache_lookups_total{job="c",result="error"}', values: 0+5x90}
      - {series: 'chartside_answers_total{job="c",status="answered"}', values: 0+7x90}
      - {series: 'chartside_answers_total{job="c",status="incomplete"}', values: 0+2x90}
      - {series: 'chartside_answers_total{job="c",status="busy"}', values: 0+1x90}
      - {series: 'chartside_answer_seconds_bucket{job="c",le="30"}', values: 0+5x90}
      - {series: 'chartside_answer_seconds_bucket{job="c",le="60"}', values: 0+9x90}
      - {series: 'chartside_answer_seconds_bucket{job="c",le="+Inf"}', values: 0+9x90}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 90m
        exp_samples:
          - {labels: '{alertname="ChartsideAuditFailing"}', value: 1}
          - {labels: '{alertname="ChartsideAuditBacklog"}', value: 1}
          - {labels: '{alertname="ChartsideCacheFailing"}', value: 1}
          - {labels: '{alertname="ChartsideAtCapacity"}', value: 1}
          - {labels: '{alertname="ChartsideIncompleteAnswers"}', value: 1}
          - {labels: '{alertname="ChartsideSlow"}', value: 1}

  - name: one deployment failed, one has lapsed, and clinicians object
    interval: 1m
    input_series:
      - {series: 'chartside_question_capacity{job="a"}', values: 32x200}
      - {series: 'chartside_certification_state{job="a",state="failed"}', values: 1x200}
      - {series: 'chartside_feedback_total{job="a",verdict="wrong"}', values: 0x100 6x100}
      - {series: 'chartside_certification_state{job="b",state="lapsed"}', values: 1x200}
      - {series: 'chartside_certification_age_seconds{job="b"}', values: 172800+60x200}
    promql_expr_test:
      - expr: count by (alertname, job) (ALERTS{alertstate="firing"})
        eval_time: 190m
        exp_samples:
          - {labels: '{alertname="ChartsideCertificationFailed",job="a"}', value: 1}
          - {labels: '{alertname="ChartsideReportedWrong",job="a"}', value: 1}
          - {labels: '{alertname="ChartsideNotCertified",job="b"}', value: 1}
          - {labels: '{alertname="ChartsideCertificationOverdue",job="b"}', value: 1}
