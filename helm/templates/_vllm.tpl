{{/*
The vLLM container, for the server and for training's sidecar. Takes a `host`, `gpus`, `secured`, and
`adapters`, which gives each name its folder. With `shipped`, it mounts the volume of that name.
A test checks that the flags and variables match those of `chartside model serve`.
*/}}
{{- define "chartside.vllmContainer" -}}
{{- $vllm := .Values.vllm -}}
{{- $base := include "chartside.baseModel" . | fromYaml -}}
name: vllm
image: {{ include "chartside.image" (list . .Values.images.vllm) | quote }}
command: [vllm, serve]
args:
  - /models/{{ $base.folder }}
  - --served-model-name={{ $base.name }}
  - --host={{ .host }}
  - --port=8000
  - --tensor-parallel-size={{ .gpus }}
  - --gpu-memory-utilization={{ $vllm.gpuMemoryUtilization }}
  - --max-model-len={{ eq (toString $vllm.maxModelLen) "auto" | ternary $base.window $vllm.maxModelLen | int }}
  - --max-num-seqs=64
  - --{{ if not $vllm.prefixCaching }}no-{{ end }}enable-prefix-caching
  - --generation-config=vllm
  - --no-enable-log-requests
  - --disable-uvicorn-access-log
  - --disable-fastapi-docs
  - --enable-auto-tool-choice
  - --tool-call-parser={{ $base.toolParser }}
  {{- with eq $vllm.reasoningParser "auto" | ternary $base.reasoningParser $vllm.reasoningParser }}
  - --reasoning-parser={{ . }}
  {{- end }}
  {{- with .adapters }}
  - --enable-lora
  - --max-lora-rank=16
  - --max-loras={{ len . }}
  - --lora-modules
  {{- range $name, $folder := . }}
  - {{ $name }}={{ $folder }}
  {{- end }}
  {{- end }}
  {{- if .secured }}
  - --ssl-certfile=/etc/chartside/tls.crt
  - --ssl-keyfile=/etc/chartside/tls.key
  - --enable-ssl-refresh
  {{- end }}
  {{- range $vllm.extraArgs }}
  - {{ . | quote }}
  {{- end }}
env:
  - {name: VLLM_NO_USAGE_STATS, value: "1"}
  - {name: DO_NOT_TRACK, value: "1"}
  - {name: VLLM_HOST_IP, value: 127.0.0.1}
  - {name: GLOO_SOCKET_IFNAME, value: lo}
  - {name: HF_HUB_OFFLINE, value: "1"}
  # It runs as Chartside's user, the only one who can read an adapter. The image has no name for that user.
  - {name: HOME, value: /home/vllm}
  - {name: USER, value: vllm}
  {{- if .secured }}
  # vLLM can't read its key from a file.
  - name: VLLM_API_KEY
    valueFrom:
      secretKeyRef: {name: {{ include "chartside.keysSecret" . | quote }}, key: model-key}
  {{- end }}
resources: {{- include "chartside.withGpus" (list $vllm.resources .gpus) | nindent 2 }}
{{ include "chartside.containerSecurityContext" . }}
  # The image's own folders belong to this group.
  runAsGroup: 0
volumeMounts:
  - {name: models, mountPath: /models, readOnly: true}
  - {name: vllm-home, mountPath: /home/vllm}
  - {name: vllm-tmp, mountPath: /tmp}
  - {name: shared-memory, mountPath: /dev/shm}
  {{- if .shipped }}
  - {name: shipped, mountPath: /shipped, readOnly: true}
  {{- end }}
  {{- if .secured }}
  - {name: files, mountPath: /etc/chartside, readOnly: true}
  {{- end }}
{{- end -}}

{{- define "chartside.vllmVolumes" -}}
- {name: vllm-home, emptyDir: {}}
- {name: vllm-tmp, emptyDir: {}}
- {name: shared-memory, emptyDir: {medium: Memory}}
{{- end -}}

{{/* Adds a GPU limit to resources. Takes the resources and a number of GPUs. */}}
{{- define "chartside.withGpus" -}}
{{ merge (dict "limits" (dict "nvidia.com/gpu" (last .))) (first .) | toYaml }}
{{- end -}}
