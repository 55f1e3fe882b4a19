{{- /* Renders nothing. It gathers what is unsafe or missing, and fails with the cure for each. */ -}}
{{- $plan := include "chartside.plan" . | fromYaml -}}
{{- $faults := include "chartside.settingFaults" (merge (dict "part" "api") $) | splitList "\n" -}}
{{- if (.Values.candidate).settings -}}
  {{- $faults = include "chartside.settingFaults" (merge (dict "part" "candidate") $) | splitList "\n" | concat $faults -}}
{{- end -}}
{{- $faults = include "chartside.valueFaults" (merge (dict "plan" $plan) $) | splitList "\n" | concat $faults -}}
{{- with $faults | compact | uniq }}{{ fail (printf "\n- %s" (join "\n- " .)) }}{{ end -}}
