{{- /* A candidate is certified every night too, so that the last adapter stays ready to go back to. */ -}}
{{- $targets := dict "certify" "api" -}}
{{- if .Values.candidate }}{{ $_ := set $targets "certify-candidate" "candidate" }}{{ end -}}
{{- $args := list "certify" (printf "--split=%s" .Values.certification.split) -}}
{{- range $part, $target := $targets }}
{{- with merge (dict "part" $part "target" $target "args" $args) $ }}
---
apiVersion: batch/v1
kind: CronJob
metadata: {{- include "chartside.metadata" . | nindent 2 }}
spec:
  schedule: {{ .Values.certification.schedule | quote }}
  timeZone: {{ .Values.certification.timeZone | quote }}
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 14400
  jobTemplate:
    spec:
      # A verdict is not asked for again until it is a pass. Only a run that could not be made is.
      backoffLimit: 2
      podFailurePolicy:
        rules:
          - action: FailJob
            onExitCodes: {operator: In, values: [1]}
      activeDeadlineSeconds: 79200
      template:
        {{- include "chartside.pod" . | nindent 8 }}
          {{- include "chartside.caller" . | nindent 10 }}
{{- end }}
{{- end }}
