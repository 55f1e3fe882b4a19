{{/* Returns an error line for each value that is unsafe or missing. Takes the root with its `plan`. */}}
{{- define "chartside.valueErrors" -}}
{{- $values := .Values -}}
{{- $model := $values.model -}}
{{- $base := include "chartside.baseModel" . | fromYaml -}}
{{- $network := $values.networkPolicy -}}

{{- if not $values.images.registry }}
images.registry is empty. Name the registry that you copied the images to (docs/install.md).
{{- end }}
{{- range $name, $image := omit $values.images "registry" "pullSecrets" | merge (dict "candidate" (($values.candidate).image | default dict)) }}
{{- if and (eq (toString $image.tag) "latest") (not $image.digest) }}
The {{ $name }} image's tag is latest, which can change under a certificate. Give a version or a digest.
{{- end }}
{{- end }}

{{- include "chartside.unnamedModelErrors" . }}
{{- if and (eq $model.runtime "external") (not $model.url) }}
model.runtime is external. Give the server's address in model.url.
{{- else if and (ne $model.runtime "external") $model.url }}
model.url would go unused. Set model.runtime to external, or remove it.
{{- end }}
{{- if and (hasPrefix "http://" (lower $model.url)) (not $values.tls.allowPlainHttp) }}
model.url would carry patient data unencrypted. Use https://, or set tls.allowPlainHttp.
{{- end }}
{{- if and (ne $model.runtime "embedded") (eq $values.vllm.reasoningParser "qwen3") (eq $base.toolParser "granite") }}
vllm.reasoningParser is qwen3, which can take Granite's whole reply for thinking. Set it to auto.
{{- end }}
{{- range $values.vllm.extraArgs }}
{{- if regexMatch "^--(api-key|host|port|ssl-|served-model-name|lora-modules|tensor-parallel-size|enable-log-|trust-remote-code)" (replace "_" "-" .) }}
vllm.extraArgs has {{ regexFind "^[^= ]+" . }}, which the chart sets, or which logs prompts or runs a checkpoint's code. Remove it.
{{- end }}
{{- end }}
{{- with $values.training.adapter }}
{{- if has . (list $model.adapter ($values.candidate).adapter) }}
training.adapter names {{ . }}, which is in use. Empty it once the Job has finished, or choose a new name.
{{- end }}
{{- if and (ne $model.runtime "embedded") (not $base.recipe) }}
The training Job has recipes for granite-3.3-8b-instruct and Qwen3-8B, and model.name is {{ $base.name }}. Train with a recipe of your own (docs/training.md).
{{- end }}
{{- end }}
{{- if and $values.candidate (eq (include "chartside.variant" (merge (dict "component" "candidate") .)) (include "chartside.variant" (merge (dict "component" "api") .))) }}
The candidate is the same as the live service. Give it another adapter, image or settings, or remove it.
{{- end }}

{{- $holders := dict }}
{{- range $holder, $components := .plan.certificates }}
{{- $secret := get $values.tls.existingSecrets $holder }}
{{- if and $secret (hasKey $holders $secret) }}
tls.existingSecrets gives {{ get $holders $secret }} and {{ $holder }} one key, so either could pose as the other. Give each its own Secret.
{{- else if not (or $secret $values.tls.certManager.enabled) }}
{{ $holder }} has no certificate. Set tls.certManager.enabled, or name in tls.existingSecrets.{{ $holder }} a Secret with one for
{{- range $index, $component := $components }}{{ if $index }} and{{ end }} {{ include "chartside.host" (merge (dict "component" $component) $) }}{{ end }}.
{{- end }}
{{- $_ := set $holders $secret $holder }}
{{- end }}

{{- if not $values.sandbox.runtimeClassName }}
sandbox.runtimeClassName is empty, and the service refuses a sandbox without gVisor. Name gVisor's RuntimeClass.
{{- end }}
{{- $scaling := $values.api.autoscaling }}
{{- $replicas := int ($scaling.enabled | ternary $scaling.maxReplicas $values.api.replicas) }}
{{- if lt $replicas (int $values.api.replicas) }}
api.autoscaling.maxReplicas is under api.replicas. Raise it.
{{- end }}
{{- if and $scaling.enabled (not (dig "requests" "cpu" "" $values.api.resources)) }}
Autoscaling goes by the share of the CPU requested. Set api.resources.requests.cpu.
{{- end }}
{{- /* Each process keeps four workers warm. The worker and a candidate ask one question at a time. */}}
{{- $room := add (mul $replicas (add 4 ($values.settings.CHARTSIDE_MAX_QUESTIONS | default 32))) 10 }}
{{- if lt (mul $values.sandbox.replicas $values.sandbox.capacity) $room }}
The sandbox needs room for {{ $room }} workers. Raise sandbox.replicas or sandbox.capacity, or lower CHARTSIDE_MAX_QUESTIONS.
{{- end }}

{{- range .plan.volumes }}
{{- $volume := get $values.volumes . }}
{{- if and (not $volume.existingClaim) (eq $volume.accessMode "ReadWriteOnce") (not $values.nodeSelector) }}
volumes.{{ . }} is ReadWriteOnce, so the pods that read it must share a node. Name one in nodeSelector, or use ReadWriteMany.
{{- end }}
{{- end }}

{{- if not $network.egress }}
networkPolicy.egress is empty, so nothing could reach the FHIR server. Add a rule, such as {to: [{ipBlock: {cidr: 10.20.0.15/32}}], ports: [{port: 443}]}.
{{- end }}
{{- range $network.egress }}
{{- if or (not .to) (regexMatch "\"cidr\":\"[^\"]*/0\"" (toJson .to)) }}
A rule in networkPolicy.egress lets patient data go to any address. Name the servers' ranges in its `to`.
{{- end }}
{{- end }}
{{- if $values.ingress.host }}
{{- if not $values.ingress.tlsSecret }}
The Ingress would carry patient data unencrypted. Name its certificate's Secret in ingress.tlsSecret.
{{- end }}
{{- if not $network.callers }}
The ingress controller could not reach the API. Add its namespace to networkPolicy.callers.
{{- end }}
{{- end }}
{{- if and $values.monitoring.prometheus (not $network.monitoring) }}
Prometheus could not reach the API. Add its namespace to networkPolicy.monitoring.
{{- end }}
{{- range keys $values.podLabels }}
{{- if hasPrefix "app.kubernetes.io/" . }}
podLabels has {{ . }}, and the network policies go by such labels. Choose another name.
{{- end }}
{{- end }}
{{- if and $values.test.apiKey (not $values.settings.CHARTSIDE_SENTINELS) }}
test.apiKey is for asking a sentinel. Give settings.CHARTSIDE_SENTINELS too, or remove it.
{{- end }}
{{- end -}}

{{/* Returns an error line for each bad setting of a `component`. No line quotes a value, which may be a secret. */}}
{{- define "chartside.settingErrors" -}}
{{- $kinds := .Files.Get "parts/settings.yaml" | fromYaml -}}
{{- $settings := (include "chartside.variant" . | fromYaml).settings -}}
{{- $clientKey := hasKey $settings "CHARTSIDE_FHIR_CLIENT_KEY" | ternary "CHARTSIDE_FHIR_CLIENT_KEY" "CHARTSIDE_FHIR_CLIENT_CERT" -}}
{{- range $name, $value := $settings }}
{{- $file := kindIs "map" $value }}
{{- if hasKey $kinds.reserved $name }}
{{ $name }} is the chart's to set. {{ get $kinds.reserved $name }}
{{- else if and (eq $name "CHARTSIDE_MODEL_API_KEY") (ne $.Values.model.runtime "external") }}
{{ $name }} is for an external model. Remove it.
{{- else if has $name $kinds.secrets }}
{{- if not (and $file (hasKey $value "secret")) }}
{{ $name }} is a secret, and has no place in a values file or a ConfigMap. Give {secret: NAME, key: KEY}.
{{- end }}
{{- else if has $name $kinds.files }}
{{- if and (not $file) (or (ne $name "CHARTSIDE_PROFILE") (regexMatch "[./]" (toString $value))) }}
{{ $name }} names a file, which the pods would lack. Give {secret: NAME, key: KEY} or {configMap: NAME, key: KEY}.
{{- else if and $file (eq $name "CHARTSIDE_SENTINELS" $clientKey) (hasKey $value "configMap") }}
{{ $name }} is too sensitive for a ConfigMap. Give {secret: NAME, key: KEY}.
{{- end }}
{{- else if not (has $name $kinds.values) }}
{{ $name }} is not a setting. docs/settings.md has their names; leave off any _FILE.
{{- else if $file }}
{{ $name }} is neither a secret nor a file. Give its value.
{{- else if and (regexMatch "(?i)\"http://" (toJson $value)) (ne $name "CHARTSIDE_OIDC_AUDIENCE") (not $.Values.tls.allowPlainHttp) }}
{{ $name }} is an unencrypted address. Use https://, or set tls.allowPlainHttp.
{{- end }}
{{- end }}
{{- range $name, $needed := $kinds.needs }}
{{- if and (hasKey $settings $name) (not (hasKey $settings $needed)) }}
{{ $name }} needs {{ $needed }} too. Give it, or remove both.
{{- end }}
{{- end }}
{{- $credentials := pick $settings "CHARTSIDE_FHIR_TOKEN" "CHARTSIDE_FHIR_USERNAME" "CHARTSIDE_FHIR_CLIENT_ID" }}
{{- if gt (len $credentials) 1 }}
The FHIR server takes one kind of credential. Keep one of {{ keys $credentials | sortAlpha | join ", " }}.
{{- end }}
{{- $logins := pick $settings "CHARTSIDE_INTROSPECTION_CLIENT_ID" "CHARTSIDE_INTROSPECTION_TOKEN" "CHARTSIDE_INTROSPECTION_BEARER" }}
{{- if gt (len $logins) 1 }}
Introspection takes one kind of credential. Keep one of {{ keys $logins | sortAlpha | join ", " }}.
{{- end }}
{{- if not $settings.CHARTSIDE_FHIR }}
settings.CHARTSIDE_FHIR is missing. Give the FHIR server's base URL.
{{- end }}
{{- if not (pick $settings "CHARTSIDE_API_KEYS" "CHARTSIDE_ALL_PATIENT_KEYS" "CHARTSIDE_OIDC_ISSUER") }}
Nobody could ask a question. Give CHARTSIDE_OIDC_ISSUER, CHARTSIDE_API_KEYS or CHARTSIDE_ALL_PATIENT_KEYS in settings (docs/access.md).
{{- end }}
{{- end -}}
