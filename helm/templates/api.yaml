{{- /* The API, the worker, and the candidate, which is both in one pod. */ -}}
{{- $listen := list "--host=0.0.0.0" "--port=8000" -}}
{{- $commands := dict "api" (concat (list "serve" "--no-worker") $listen) "worker" (list "worker") -}}
{{- if .Values.candidate }}{{ $_ := set $commands "candidate" (prepend $listen "serve") }}{{ end -}}
{{- $startMinutes := eq .Values.model.runtime "vllm" | ternary .Values.vllm.startupMinutes 0 | add 15 -}}
{{- range $part, $args := $commands }}
{{- with merge (dict "part" $part "port" 8000) $ }}
{{- $wiring := include "chartside.wiring" . | fromYaml }}
{{- $listens := ne $part "worker" }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "chartside.metadata" . | nindent 2 }}
spec:
  {{- if ne $part "api" }}
  replicas: 1
  {{- else if not .Values.api.autoscaling.enabled }}
  replicas: {{ .Values.api.replicas }}
  {{- end }}
  progressDeadlineSeconds: {{ mul 60 $startMinutes }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {{- include "chartside.selector" . | nindent 6 }}
  template:
    {{- include "chartside.pod" . | nindent 4 }}
      {{- if eq $part "api" }}
      {{- include "chartside.spread" . | nindent 6 }}
      {{- end }}
      # The sleep below, and 130 s for the questions that are open.
      terminationGracePeriodSeconds: 145
      containers:
        - name: {{ $part }}
          image: {{ $wiring.image | quote }}
          command: [chartside]
          args: {{ toJson $args }}
          env: {{- toYaml $wiring.env | nindent 12 }}
          {{- if $listens }}
          ports:
            - {name: main, containerPort: 8000}
          # A pod that has never reached the model, the sandbox and the FHIR server replaces no working one.
          startupProbe:
            httpGet: {path: /readyz, port: main}
            periodSeconds: 10
            timeoutSeconds: 10
            failureThreshold: {{ mul 6 $startMinutes }}
          # Not /readyz. When the FHIR server or the model is down, it is down for every replica, and a
          # caller is better served by a problem that names it than by a Service with no pods.
          readinessProbe:
            httpGet: {path: /healthz, port: main}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: main}
            timeoutSeconds: 10
            failureThreshold: 12
          lifecycle:
            # Requests go on arriving until every proxy has heard that the pod is leaving.
            preStop: {sleep: {seconds: 5}}
          {{- end }}
          resources: {{- toYaml (eq $part "api" | ternary .Values.api .Values.worker).resources | nindent 12 }}
          {{- include "chartside.confined" . | nindent 10 }}
          volumeMounts:
            - {name: files, mountPath: /etc/chartside, readOnly: true}
            - {name: tmp, mountPath: /tmp}
            {{- range $wiring.volumes }}
            - {name: {{ . }}, mountPath: /{{ . }}, readOnly: true}
            {{- end }}
      volumes:
        {{- include "chartside.files" $wiring.sources | nindent 8 }}
        - {name: tmp, emptyDir: {sizeLimit: 8Gi}}
        {{- range $wiring.volumes }}
        {{- include "chartside.claim" (list $ .) | nindent 8 }}
        {{- end }}
{{- if $listens }}
---
{{ include "chartside.service" . }}
{{- end }}
{{- end }}
{{- end }}
{{- with merge (dict "part" "api") $ }}
---
{{ include "chartside.disruptionBudget" . }}
{{- if .Values.api.autoscaling.enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {{- include "chartside.metadata" . | nindent 2 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ include "chartside.name" . }}}
  minReplicas: {{ .Values.api.replicas }}
  maxReplicas: {{ .Values.api.autoscaling.maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: {{ .Values.api.autoscaling.cpuPercent }}}
{{- end }}
{{- end }}
