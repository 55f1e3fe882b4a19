{{- /*
The pod that generates examples, fine-tunes and calibrates. The examples hold patient data, and end with the pod.
A replacement pod repeats every step, so the adapter is made in a draft folder, which gets its
name only when it is calibrated. The file .run in it says which settings it was made with.
*/ -}}
{{- define "chartside.trainingPod" -}}
{{- $gpu := ne .Values.model.runtime "embedded" -}}
{{- $base := include "chartside.baseModel" . | fromYaml -}}
{{- $name := .Values.training.adapter -}}
{{- $adapter := printf "/models/adapters/%s" $name -}}
{{- $draft := printf "/models/adapters/.%s" $name -}}
{{- $trainer := include "chartside.image" (list . .Values.images.training) -}}
{{- $service := include "chartside.image" (list . .Values.images.service) -}}
{{- $settings := dict
  "CHARTSIDE_SANDBOX_URL" (printf "tls://%s:8070" (include "chartside.host" (merge (dict "component" "training-sandbox") .)))
  "CHARTSIDE_SANDBOX_TOKEN" (dict "secret" (include "chartside.keysSecret" .) "key" "sandbox-token")
-}}
{{- range $name, $value := (include "chartside.variant" . | fromYaml).settings -}}
  {{- if regexMatch "^CHARTSIDE_(FHIR|PROFILE$|CA_FILES$)" $name }}{{ $_ := set $settings $name $value }}{{ end -}}
{{- end -}}
{{- $run := list $trainer $gpu $base.name .Values.training.examples $settings -}}
{{- with $base.shippedAdapter }}{{ $run = append $run . }}{{ end -}}
{{- $run = toJson $run | sha256sum | trunc 16 -}}
{{- $config := include "chartside.settingsToEnv" (merge (dict "settings" $settings "authorities" (list "sandbox")) .) | fromYaml -}}
{{ include "chartside.podTemplate" (merge (dict "placement" ($gpu | ternary .Values.vllm dict)) .) }}
  # A step that fails starts again in the same pod, where fine-tuning finds its examples and resumes.
  restartPolicy: OnFailure
  initContainers:
    - name: examples
      image: {{ $service | quote }}
      command: [chartside]
      args:
        - train
        - examples
        - --count={{ int .Values.training.examples }}
        - --out=/tmp/examples.jsonl
        - --held-out=/tmp/held-out.jsonl
      env: {{- toYaml $config.env | nindent 8 }}
      resources: {{- toYaml .Values.worker.resources | nindent 8 }}
      {{- include "chartside.containerSecurityContext" . | nindent 6 }}
      volumeMounts:
        - {name: files, mountPath: /etc/chartside, readOnly: true}
        - {name: tmp, mountPath: /tmp}
    - name: sft
      image: {{ $trainer | quote }}
      command:
        - sh
        - -ec
        - |
          if grep -qsx {{ $run }} {{ $adapter }}/.run; then
            # It is published already. The link lets vLLM start, and so lets the Job end.
            exec ln -sfT {{ $adapter }} {{ $draft }}
          elif [ -e {{ $adapter }} ]; then
            echo "{{ $adapter }} already exists. Give training.adapter another name." >&2
            exit 2
          elif ! grep -qsx {{ $run }} {{ $draft }}/.run; then
            rm -rf {{ $draft }}
            mkdir -p -m 700 {{ $draft }}
            echo {{ $run }} > {{ $draft }}/.run
          elif [ -e {{ $draft }}/manifest.json ]; then
            exit 0
          fi
          # A new pod draws its examples again. If the charts have changed, the checkpoints are of no use.
          if ! sha256sum --status -c {{ $draft }}/checkpoints/examples.sha256 2>/dev/null; then
            rm -rf {{ $draft }}/checkpoints
            mkdir {{ $draft }}/checkpoints
            sha256sum /tmp/examples.jsonl > {{ $draft }}/checkpoints/examples.sha256
          fi
          exec "$0" "$@"
        - chartside
      args:
        - train
        - sft
        - --recipe={{ $gpu | ternary $base.recipe "smollm2-135m" }}
        {{- with $base.shippedAdapter }}
        - --start-from=/opt/chartside/adapters/{{ . }}
        {{- end }}
        - --examples=/tmp/examples.jsonl
        - --out={{ $draft }}
      env:
        - {name: HOME, value: /tmp}
        - {name: CHARTSIDE_BASE_MODEL, value: /models/{{ $gpu | ternary $base.folder "SmolLM2-135M-Instruct" }}}
      resources: {{- $gpu | ternary (include "chartside.withGpus" (list .Values.training.resources 1)) (toYaml .Values.training.resources) | nindent 8 }}
      {{- include "chartside.containerSecurityContext" . | nindent 6 }}
      volumeMounts:
        - {name: models, mountPath: /models}
        - {name: tmp, mountPath: /tmp}
    {{- if $gpu }}
    # A sidecar, which serves the new adapter for calibration, on the GPU that fine-tuning has left.
    - {{ include "chartside.vllmContainer" (merge (dict "host" "127.0.0.1" "gpus" 1 "adapters" (dict $name $draft)) .) | indent 6 | trim }}
      restartPolicy: Always
      startupProbe:
        exec:
          command: [python3, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/health')"]
        periodSeconds: 10
        timeoutSeconds: 5
        failureThreshold: {{ mul 6 .Values.vllm.startupMinutes }}
    {{- end }}
  containers:
    - name: calibrate
      image: {{ $service | quote }}
      command:
        - sh
        - -ec
        - |
          if grep -qsx {{ $run }} {{ $adapter }}/.run; then
            exec rm -f {{ $draft }}
          fi
          "$0" "$@"
          rm -rf {{ $draft }}/checkpoints
          mv -T {{ $draft }} {{ $adapter }}
        - chartside
      args:
        - train
        - calibrate
        - --adapter={{ $draft }}
        - --questions=/tmp/held-out.jsonl
        {{- if $gpu }}
        - --model-url=http://127.0.0.1:8000/v1
        - --model={{ $name }}
        {{- end }}
      env: {{- toYaml $config.env | nindent 8 }}
      resources: {{- toYaml .Values.worker.resources | nindent 8 }}
      {{- include "chartside.containerSecurityContext" . | nindent 6 }}
      volumeMounts:
        - {name: files, mountPath: /etc/chartside, readOnly: true}
        - {name: models, mountPath: /models}
        - {name: tmp, mountPath: /tmp}
  volumes:
    {{- include "chartside.filesVolume" $config.sources | nindent 4 }}
    {{- include "chartside.claimVolume" (list . "models") | nindent 4 }}
    - {name: tmp, emptyDir: {medium: Memory}}
    {{- if $gpu }}
    {{- include "chartside.vllmVolumes" . | nindent 4 }}
    {{- end }}
{{- end -}}

{{- if .Values.training.adapter }}
{{- with merge (dict "component" "training") $ }}
{{- $pod := include "chartside.trainingPod" . }}
apiVersion: batch/v1
kind: Job
{{- /* A Job's pod can't be changed, so the Job's name includes a hash of the pod. */}}
metadata: {{- include "chartside.metadata" (merge (dict "name" (printf "%s-%s" (include "chartside.name" .) (sha256sum $pod | trunc 8))) .) | nindent 2 }}
spec:
  backoffLimit: 3
  # Two pods must never write the draft at once.
  podReplacementPolicy: Failed
  template: {{- $pod | nindent 4 }}
{{- end }}
{{- end }}
