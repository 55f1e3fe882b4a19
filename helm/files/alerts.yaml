# Prometheus rules. Each alert has an entry of its own name in docs/monitoring.md.
groups:
  - name: chartside
    rules:
      - alert: ChartsideDown
        expr: absent(chartside_question_capacity)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No replica of the API is being scraped.
          runbook: docs/monitoring.md#chartsidedown

      - alert: ChartsidePartFailing
        expr: |
          sum by (namespace, job, part) (rate(chartside_part_failures_total[10m]))
            / on (namespace, job) group_left
          sum by (namespace, job) (rate(chartside_answers_total[10m])) > 0.05
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: The part "{{ $labels.part }}" fails {{ $value | humanizePercentage }} of questions.
          runbook: docs/monitoring.md#chartsidepartfailing

      - alert: ChartsideAuditFailing
        expr: sum by (namespace, job) (increase(chartside_audit_failures_total[5m])) > 0
        labels: {severity: critical}
        annotations:
          summary: Audit events can't be recorded, so answers are being withheld.
          runbook: docs/monitoring.md#chartsideauditfailing

      - alert: ChartsideAuditBacklog
        expr: max by (namespace, job) (chartside_audit_backlog_seconds) > 900
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: An audit event has waited {{ $value | humanizeDuration }} for the audit repository.
          runbook: docs/monitoring.md#chartsideauditbacklog

      - alert: ChartsideCertificationFailed
        expr: max by (namespace, job) (chartside_certification_state{state="failed"}) == 1
        labels: {severity: critical}
        annotations:
          summary: The deployment failed certification.
          runbook: docs/monitoring.md#chartsidecertificationfailed

      - alert: ChartsideNotCertified
        expr: max by (namespace, job) (chartside_certification_state{state=~"uncertified|lapsed|unknown"}) == 1
        for: 3h
        labels: {severity: warning}
        annotations:
          summary: The deployment has had no valid certificate for 3 hours.
          runbook: docs/monitoring.md#chartsidenotcertified

      - alert: ChartsideCertificationOverdue
        expr: min by (namespace, job) (chartside_certification_age_seconds) > 30 * 3600
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The last certification that decided anything ended {{ $value | humanizeDuration }} ago.
          runbook: docs/monitoring.md#chartsidecertificationoverdue

      - alert: ChartsideSlow
        expr: |
          histogram_quantile(0.95, sum by (namespace, job, le) (rate(chartside_answer_seconds_bucket[10m]))) > 30
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: One answer in twenty takes over 30 seconds.
          runbook: docs/monitoring.md#chartsideslow

      - alert: ChartsideAtCapacity
        expr: |
          sum by (namespace, job) (rate(chartside_answers_total{status="busy"}[10m]))
            / sum by (namespace, job) (rate(chartside_answers_total[10m])) > 0.01
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of questions are turned away for want of capacity."
          runbook: docs/monitoring.md#chartsideatcapacity

      - alert: ChartsideIncompleteAnswers
        expr: |
          sum by (namespace, job) (increase(chartside_answers_total{status="incomplete"}[1h]))
            / (sum by (namespace, job) (increase(chartside_answers_total[1h])) >= 20) > 0.1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of answers rest on a chart that could not be read whole."
          runbook: docs/monitoring.md#chartsideincompleteanswers

      - alert: ChartsideCacheFailing
        expr: sum by (namespace, job) (rate(chartside_cache_lookups_total{result="error"}[10m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The cache is failing, so every question goes to the FHIR server.
          runbook: docs/monitoring.md#chartsidecachefailing

      - alert: ChartsideReportedWrong
        expr: sum by (namespace, job) (increase(chartside_feedback_total{verdict="wrong"}[1d])) >= 5
        labels: {severity: warning}
        annotations:
          summary: Clinicians marked five or more answers wrong within a day.
          runbook: docs/monitoring.md#chartsidereportedwrong
