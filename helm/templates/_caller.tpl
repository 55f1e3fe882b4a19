{{/* The rest of the spec of a pod that calls the `target` part's API, with `args` and any `given` settings. */}}
{{- define "chartside.caller" -}}
{{- $own := dict
  "CHARTSIDE_URL" (printf "http://%s:8000" (include "chartside.host" (merge (dict "part" .target) .)))
  "CHARTSIDE_API_KEY" (dict "secret" (include "chartside.keysSecret" .) "key" "certifier-key")
-}}
{{- range $name, $value := .given }}{{ $_ := set $own $name $value }}{{ end -}}
{{- $delivered := include "chartside.delivered" (merge (dict "settings" $own) .) | fromYaml -}}
restartPolicy: Never
containers:
  - name: {{ .part }}
    image: {{ (include "chartside.variant" (merge (dict "part" .target) .) | fromYaml).image | quote }}
    command: [chartside]
    args: {{ toJson .args }}
    env: {{- toYaml $delivered.env | nindent 6 }}
    {{- include "chartside.smallResources" . | nindent 4 }}
    {{- include "chartside.confined" . | nindent 4 }}
    volumeMounts:
      - {name: files, mountPath: /etc/chartside, readOnly: true}
      - {name: tmp, mountPath: /tmp}
volumes:
  {{- include "chartside.files" $delivered.sources | nindent 2 }}
  - {name: tmp, emptyDir: {sizeLimit: 64Mi}}
{{- end -}}
