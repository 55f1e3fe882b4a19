{{/*
Returns the base model as YAML: its `name`, its `folder` on the models volume, vLLM's `window`, `toolParser` and
`reasoningParser` for it, and its training `recipe` and the images' `shippedAdapter`, if it has them.
A test checks it against models/families.py.
*/}}
{{- define "chartside.baseModel" -}}
{{- $name := .Values.model.name | default "ibm-granite/granite-3.3-8b-instruct" -}}
{{- $short := base $name | lower -}}
{{- $qwen3 := regexMatch `^qwen3-[\d.]+b(-a\d+b)?(-fp8|-awq|-gptq-int\d)?$` $short -}}
{{- $granite := regexMatch `^granite-3\.[1-3]-\d+b-instruct(-fp8)?$` $short -}}
name: {{ $name | quote }}
folder: {{ base $name | quote }}
window: {{ or $qwen3 $granite | ternary 24576 -1 }}
toolParser: {{ $granite | ternary "granite" "hermes" }}
reasoningParser: {{ $qwen3 | ternary "qwen3" "" | quote }}
recipe: {{ get (dict "qwen3-8b" "qwen3-8b" "granite-3.3-8b-instruct" "granite-8b") $short | quote }}
{{- /* Under --reuse-values, a release from before this value has none. */}}
{{- $wanted := and (dig "shippedAdapter" true .Values.model) (ne .Values.model.runtime "embedded") }}
shippedAdapter: {{ and $wanted (eq $short "granite-3.3-8b-instruct") | ternary "granite-8b" "" | quote }}
{{- end -}}

{{/*
Returns an error line if model.name is empty, and the release may be running another model than the default.
Chart 0.1.0's default was Qwen3-8B, and the models volume may hold nothing else.
*/}}
{{- define "chartside.unnamedModelErrors" -}}
{{- $default := (include "chartside.baseModel" . | fromYaml).name -}}
{{- $hint := "Set model.name to the model that it runs, which was Qwen/Qwen3-8B in chart 0.1.0 unless you named another." -}}
{{- if or .Values.model.name (eq .Values.model.runtime "embedded") -}}
{{- else if eq .Values.model.runtime "external" }}
model.name is empty, and the server's model is not known. {{ $hint }}
{{- else -}}
{{- $live := lookup "apps/v1" "Deployment" .Release.Namespace (include "chartside.name" (merge (dict "component" "vllm") .)) -}}
{{- $running := dig "spec" "template" "spec" "containers" list $live | toJson | regexFind `--served-model-name=[^"]+` | trimPrefix "--served-model-name=" -}}
{{- /* Away from the cluster a lookup finds nothing, every render is an install, and the release has an existingSecret. */ -}}
{{- $offline := and .Values.existingSecret (not (lookup "v1" "Secret" .Release.Namespace "")) -}}
{{- if and $running (ne $running $default) }}
This release runs {{ $running }}, and the default is now {{ $default }}. To keep it, set model.name to {{ $running }}. To change it, see docs/operations.md.
{{- else if and (not $running) (or .Release.IsUpgrade $offline) }}
model.name is empty, and the chart can't see the release's vLLM. {{ $hint }} For a new one, give {{ $default }}.
{{- end }}
{{- end }}
{{- end -}}
