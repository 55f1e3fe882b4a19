{{- if eq .Values.model.runtime "vllm" }}
{{- /* These are read in order of name, so vLLM is not restarted when the candidate and the live adapter swap places. */}}
{{- $adapters := dict }}
{{- $images := dict }}
{{- range list "api" (empty .Values.candidate | ternary "api" "candidate") }}
{{- $variant := include "chartside.variant" (merge (dict "component" .) $) | fromYaml }}
{{- with $variant.adapter }}{{ $_ := set $adapters . (printf "/models/adapters/%s" .) }}{{ end }}
{{- with $variant.shipped }}{{ $_ := set $adapters . (printf "/shipped/%s" .) }}{{ $_ := set $images . $variant.image }}{{ end }}
{{- end }}
{{- with merge (dict "component" "vllm" "port" 8000 "placement" .Values.vllm) $ }}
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
    {{- include "chartside.podTemplate" . | nindent 4 }}
      {{- include "chartside.topologySpread" . | nindent 6 }}
      terminationGracePeriodSeconds: 60
      {{- if $images }}
      # vLLM's image is not ours, so the shipped adapter is copied from the service's.
      initContainers:
        {{- range $index, $name := keys $images | sortAlpha }}
        - name: adapter-{{ $index }}
          image: {{ get $images $name | quote }}
          command: [cp]
          args: [-RT, /opt/chartside/adapters/{{ (include "chartside.baseModel" $ | fromYaml).shippedAdapter }}, /shipped/{{ $name }}]
          {{- include "chartside.smallResources" $ | nindent 10 }}
          {{- include "chartside.containerSecurityContext" $ | nindent 10 }}
          volumeMounts:
            - {name: shipped, mountPath: /shipped}
        {{- end }}
      {{- end }}
      containers:
        - {{ include "chartside.vllmContainer" (merge (dict "host" "0.0.0.0" "gpus" .Values.vllm.gpus "adapters" $adapters "shipped" (not (empty $images)) "secured" true) $) | indent 10 | trim }}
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
            # The pod gets no new requests during this sleep, and most open ones finish.
            preStop: {sleep: {seconds: 30}}
      volumes:
        {{- include "chartside.serverFilesVolume" (list $ "vllm") | nindent 8 }}
        {{- include "chartside.claimVolume" (list $ "models") | nindent 8 }}
        {{- include "chartside.vllmVolumes" . | nindent 8 }}
        {{- if $images }}
        - {name: shipped, emptyDir: {}}
        {{- end }}
---
{{ include "chartside.service" . }}
---
{{ include "chartside.disruptionBudget" . }}
{{- end }}
{{- end }}
