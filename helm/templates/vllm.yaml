{{- if eq .Values.model.runtime "vllm" }}
{{- /* Sorted, so that vLLM goes on running when the candidate and the live adapter change places. */}}
{{- $adapters := list .Values.model.adapter (.Values.candidate).adapter | compact | uniq | sortAlpha }}
{{- with merge (dict "part" "vllm" "port" 8000 "placement" .Values.vllm) $ }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "chartside.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.vllm.replicas }}
  progressDeadlineSeconds: {{ mul 60 (add 15 .Values.vllm.startupMinutes) }}
  # A new pod would wait for ever for the GPU that the old one holds.
  strategy:
    rollingUpdate: {maxUnavailable: 1, maxSurge: 0}
  selector:
    matchLabels: {{- include "chartside.selector" . | nindent 6 }}
  template:
    {{- include "chartside.pod" . | nindent 4 }}
      {{- include "chartside.spread" . | nindent 6 }}
      terminationGracePeriodSeconds: 60
      containers:
        - {{ include "chartside.vllm" (merge (dict "host" "0.0.0.0" "gpus" .Values.vllm.gpus "adapters" $adapters "secured" true) $) | indent 10 | trim }}
          ports:
            - {name: main, containerPort: 8000}
          startupProbe:
            httpGet: {path: /health, port: main, scheme: HTTPS}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: {{ mul 6 .Values.vllm.startupMinutes }}
          readinessProbe:
            httpGet: {path: /health, port: main, scheme: HTTPS}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /health, port: main, scheme: HTTPS}
            timeoutSeconds: 10
            failureThreshold: 12
          lifecycle:
            # It takes no new requests meanwhile, and most of those that it has will end.
            preStop: {sleep: {seconds: 30}}
      volumes:
        {{- include "chartside.serverFiles" (list $ "vllm") | nindent 8 }}
        {{- include "chartside.claim" (list $ "models") | nindent 8 }}
        {{- include "chartside.vllmVolumes" . | nindent 8 }}
---
{{ include "chartside.service" . }}
---
{{ include "chartside.disruptionBudget" . }}
{{- end }}
{{- end }}
