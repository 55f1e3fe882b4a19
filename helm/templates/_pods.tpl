{{/*
The opening of every pod's template, down to the start of its spec. It may be given a `placement` (with a
nodeSelector, tolerations and a runtimeClassName), a `user`, and a `checksum` that restarts the pod.
*/}}
{{- define "chartside.pod" -}}
metadata:
  labels:
    {{- include "chartside.selector" . | nindent 4 }}
    {{- with .Values.podLabels }}{{ toYaml . | nindent 4 }}{{ end }}
  {{- with merge (empty .checksum | ternary dict (dict "checksum/files" .checksum)) .Values.podAnnotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec: {{- include "chartside.podSpec" . | nindent 2 }}
{{- end -}}

{{- define "chartside.podSpec" -}}
{{- $placement := .placement | default dict -}}
{{- $user := .user | default 10001 -}}
serviceAccountName: {{ include "chartside.fullname" . }}
automountServiceAccountToken: false
{{- /* Links would set variables such as CHARTSIDE_PORT and VLLM_PORT, which mean something else. */}}
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: {{ $user }}
  runAsGroup: {{ $user }}
  fsGroup: {{ $user }}
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
{{- with .Values.images.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ . | quote }}
  {{- end }}
{{- end }}
{{- with $placement.runtimeClassName }}
runtimeClassName: {{ . | quote }}
{{- end }}
{{- with merge (dict) ($placement.nodeSelector | default dict) .Values.nodeSelector }}
nodeSelector: {{- toYaml . | nindent 2 }}
{{- end }}
{{- with concat .Values.tolerations ($placement.tolerations | default list) }}
tolerations: {{- toYaml . | nindent 2 }}
{{- end }}
{{- end -}}

{{/* It ends in the security context, so that more can follow. */}}
{{- define "chartside.confined" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end -}}

{{- define "chartside.spread" -}}
topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: kubernetes.io/hostname
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels: {{- include "chartside.selector" . | nindent 8 }}
{{- end -}}

{{/* For a command that only calls the API, or only copies files. */}}
{{- define "chartside.smallResources" -}}
resources:
  requests: {cpu: 50m, memory: 256Mi}
  limits: {memory: 1Gi}
{{- end -}}

{{/* Takes the root and models or benchmark. */}}
{{- define "chartside.claim" -}}
{{- $root := first . -}}
{{- $own := printf "%s-%s" (include "chartside.fullname" $root) (last .) -}}
- name: {{ last . }}
  persistentVolumeClaim: {claimName: {{ (get $root.Values.volumes (last .)).existingClaim | default $own | quote }}}
{{- end -}}

{{/* Takes the sources of the files in /etc/chartside. Mounted whole, it follows a renewed Secret. */}}
{{- define "chartside.files" -}}
- name: files
  projected:
    defaultMode: 0440
    sources: {{- toYaml . | nindent 6 }}
{{- end -}}

{{/* Takes the root, sandbox, vllm or redis for its certificate, and any items of the release's Secret. */}}
{{- define "chartside.serverFiles" -}}
{{- $root := first . -}}
{{- $pair := list (dict "key" "tls.crt" "path" "tls.crt") (dict "key" "tls.key" "path" "tls.key") -}}
{{- $sources := list (dict "secret" (dict "name" (include "chartside.tlsSecret" (list $root (index . 1))) "items" $pair)) -}}
{{- range slice . 2 -}}
  {{- $sources = append $sources (dict "secret" (dict "name" (include "chartside.keysSecret" $root) "items" (list .))) -}}
{{- end -}}
{{ include "chartside.files" $sources }}
{{- end -}}

{{/* Takes a `part` and a `port`, and may be `headless`. */}}
{{- define "chartside.service" -}}
apiVersion: v1
kind: Service
metadata: {{- include "chartside.metadata" . | nindent 2 }}
spec:
  {{- if .headless }}
  clusterIP: None
  {{- end }}
  selector: {{- include "chartside.selector" . | nindent 4 }}
  ports:
    - {name: main, port: {{ .port }}, targetPort: main}
{{- end -}}

{{- define "chartside.disruptionBudget" -}}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "chartside.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "chartside.selector" . | nindent 6 }}
{{- end -}}
