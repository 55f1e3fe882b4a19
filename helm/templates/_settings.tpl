{{/*
Returns a `component`'s `adapter`, `image` and `settings`, as YAML. Only the candidate's differ from the rest.
`shipped` is vLLM's name for the image's own adapter, where that serves. It includes the image's version, so that
no pod judges another version's weights by its own calibration.
*/}}
{{- define "chartside.variant" -}}
{{- $own := eq .component "candidate" | ternary .Values.candidate dict -}}
{{- $settings := deepCopy .Values.settings -}}
{{- range $name, $value := $own.settings }}{{ $_ := set $settings $name $value }}{{ end -}}
{{- range $name, $value := $settings -}}
  {{- if or (kindIs "invalid" $value) (has (toJson $value) (list "\"\"" "[]")) }}{{ $_ := unset $settings $name }}{{ end -}}
{{- end -}}
{{- $image := .Values.images.service -}}
{{- /* The live image's digest would win over the candidate's tag. */ -}}
{{- with $own.image }}{{ $image = merge (dict) . (omit $image "digest") }}{{ end -}}
{{- $adapter := hasKey $own "adapter" | ternary $own.adapter .Values.model.adapter -}}
{{- $shipped := (include "chartside.baseModel" . | fromYaml).shippedAdapter -}}
adapter: {{ $adapter | quote }}
{{- if and $shipped (not $adapter) (eq .Values.model.runtime "vllm") }}
shipped: {{ $shipped }}-{{ $image.digest | default "" | trimPrefix "sha256:" | trunc 12 | default $image.tag | default .Chart.AppVersion }}
{{- end }}
image: {{ include "chartside.image" (list . $image) | quote }}
settings: {{ toJson $settings }}
{{- end -}}

{{/*
Turns `settings` into a container's `env` and the `sources` of its files, as YAML. Takes the root with
`settings`, and optionally `authorities`, which names the chart's certificates to trust.
*/}}
{{- define "chartside.settingsToEnv" -}}
{{- $kinds := .Files.Get "parts/settings.yaml" | fromYaml -}}
{{- $env := dict -}}
{{- $sources := list -}}
{{- range $name, $value := .settings -}}
  {{- if kindIs "map" $value -}}
    {{- /* The key's own name is kept, since a file's extension can say what it holds. */ -}}
    {{- $path := printf "%s/%s" (trimPrefix "CHARTSIDE_" $name | lower) $value.key -}}
    {{- $object := dict "name" ($value.secret | default $value.configMap) "items" (list (dict "key" $value.key "path" $path)) -}}
    {{- $sources = append $sources (dict (hasKey $value "secret" | ternary "secret" "configMap") $object) -}}
    {{- $_ := set $env (has $name $kinds.secrets | ternary (printf "%s_FILE" $name) $name) (printf "/etc/chartside/%s" $path) -}}
  {{- else if kindIs "slice" $value -}}
    {{- $_ := set $env $name (join "," $value) -}}
  {{- else -}}
    {{- /* As text, Helm would write a million as 1e+06. */ -}}
    {{- $_ := set $env $name (kindIs "string" $value | ternary $value (toJson $value)) -}}
  {{- end -}}
{{- end -}}
{{- range .authorities -}}
  {{- $path := printf "authorities/%s.crt" . -}}
  {{- $object := dict "name" (include "chartside.tlsSecret" (list $ .)) "items" (list (dict "key" "ca.crt" "path" $path)) -}}
  {{- $sources = append $sources (dict "secret" $object) -}}
  {{- $_ := set $env "CHARTSIDE_CA_FILES" (list $env.CHARTSIDE_CA_FILES (printf "/etc/chartside/%s" $path) | compact | join ",") -}}
{{- end -}}
env:
  {{- /* The root is read-only, and every cache lies under the home folder. */}}
  - {name: HOME, value: /tmp}
  {{- range $name, $value := $env }}
  {{- /* Kubernetes expands $(NAME) in a value, and reads $$ as $. */}}
  - {name: {{ $name }}, value: {{ replace "$" "$$" $value | toJson }}}
  {{- end }}
sources: {{ toJson $sources }}
{{- end -}}

{{/*
Returns the `env`, `sources`, `image` and `volumes` of the API, the worker or the candidate, as YAML. One template
serves all three, because a run goes only to a worker whose settings give the same fingerprint as the API's.
*/}}
{{- define "chartside.serviceConfig" -}}
{{- $plan := include "chartside.plan" . | fromYaml -}}
{{- $variant := include "chartside.variant" . | fromYaml -}}
{{- $model := .Values.model -}}
{{- $base := include "chartside.baseModel" . | fromYaml -}}
{{- $keys := include "chartside.keysSecret" . -}}
{{- $at := printf "%s-%%s.%s.svc" (include "chartside.fullname" .) .Release.Namespace -}}
{{- $volumes := list -}}
{{- $all := dict
  "CHARTSIDE_LOG_FORMAT" "json"
  "CHARTSIDE_SANDBOX_URL" (printf "tls://%s:8070" (printf $at "sandbox"))
  "CHARTSIDE_SANDBOX_TOKEN" (dict "secret" $keys "key" "sandbox-token")
  "CHARTSIDE_STORE_KEYS" (dict "secret" $keys "key" "store-keys")
-}}
{{- range $plan.redis -}}
  {{- $_ := set $all (printf "CHARTSIDE_%s_URL" (upper .)) (dict "secret" $keys "key" (printf "%s-url" .)) -}}
{{- end -}}
{{- if ne $model.runtime "embedded" -}}
  {{- $_ := set $all "CHARTSIDE_MODEL_URL" $model.url -}}
  {{- $_ := set $all "CHARTSIDE_MODEL" (coalesce $variant.adapter $variant.shipped $base.name) -}}
{{- end -}}
{{- if eq $model.runtime "vllm" -}}
  {{- $_ := set $all "CHARTSIDE_MODEL_URL" (printf "https://%s:8000/v1" (printf $at "vllm")) -}}
  {{- $_ := set $all "CHARTSIDE_MODEL_API_KEY" (dict "secret" $keys "key" "model-key") -}}
  {{- if .Values.vllm.fingerprintWeights -}}
    {{- $_ := set $all "CHARTSIDE_SERVED_WEIGHTS" (printf "/models/%s" $base.folder) -}}
    {{- $volumes = list "models" -}}
  {{- end -}}
{{- end -}}
{{- if $variant.shipped -}}
  {{- $_ := set $all "CHARTSIDE_ADAPTER" (printf "/opt/chartside/adapters/%s" $base.shippedAdapter) -}}
{{- end -}}
{{- with $variant.adapter -}}
  {{- $_ := set $all "CHARTSIDE_ADAPTER" (printf "/models/adapters/%s" .) -}}
  {{- $volumes = list "models" -}}
{{- end -}}
{{- if ne .component "worker" -}}
  {{- $_ := set $all "CHARTSIDE_CERTIFIER_KEYS" (dict "secret" $keys "key" "certifier-digests") -}}
{{- end -}}
{{- if ne .component "api" -}}
  {{- $_ := set $all "CHARTSIDE_BENCHMARKS" "/benchmark" -}}
  {{- $_ := set $all "CHARTSIDE_BENCHMARK_FHIR" (printf "http://%s:8000" (printf $at "benchmark")) -}}
  {{- $volumes = append $volumes "benchmark" -}}
{{- else if .Values.ingress.proxies -}}
  {{- $_ := set $all "FORWARDED_ALLOW_IPS" .Values.ingress.proxies -}}
{{- end -}}
{{- range $name, $value := $variant.settings }}{{ $_ := set $all $name $value }}{{ end -}}
{{ include "chartside.settingsToEnv" (merge (dict "settings" $all "authorities" (keys $plan.certificates | sortAlpha)) .) }}
image: {{ $variant.image | quote }}
volumes: {{ toJson $volumes }}
{{- end -}}
