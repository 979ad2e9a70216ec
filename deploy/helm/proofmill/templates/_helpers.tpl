{{- define "proofmill.coordinator" -}}{{ .Release.Name | trunc 40 | trimSuffix "-" }}-coordinator{{- end }}
{{- define "proofmill.worker" -}}{{ .Release.Name | trunc 40 | trimSuffix "-" }}-worker{{- end }}
{{- define "proofmill.service" -}}{{ include "proofmill.coordinator" . }}.{{ .Release.Namespace }}.svc{{- end }}
{{- define "proofmill.secret" -}}{{ .Values.worker.secret | default (include "proofmill.worker" .) }}{{- end }}

{{/* These take a list of the chart's context and the component's name. */}}
{{- define "proofmill.labels" -}}
app.kubernetes.io/name: proofmill
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "proofmill.image" -}}
{{- $top := first . -}}
image: "{{ $top.Values.image.repository }}:{{ (get $top.Values (last .)).tag | default $top.Chart.AppVersion }}"
imagePullPolicy: {{ $top.Values.image.pullPolicy }}
{{- end }}

{{- define "proofmill.pod" -}}
{{- $top := first . -}}
{{- $own := get $top.Values (last .) -}}
automountServiceAccountToken: false
# A Service named proofmill would put variables of its own among the config's.
enableServiceLinks: false
imagePullSecrets: {{ toJson $top.Values.image.pullSecrets }}
nodeSelector: {{ toJson ($own.nodeSelector | default dict) }}
tolerations: {{ toJson ($own.tolerations | default list) }}
securityContext:
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
{{- end }}

{{- define "proofmill.confined" -}}
securityContext:
  runAsNonRoot: true
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{/* A config's keys as variables. JSON spells numbers, flags and lists as TOML does. */}}
{{- define "proofmill.variables" -}}
{{- range $key, $value := . }}
- name: PROOFMILL_{{ upper $key }}
  value: {{ kindIs "string" $value | ternary $value (toJson $value) | quote }}
{{- end }}
{{- end }}

{{- define "proofmill.probes" -}}
startupProbe:
  exec: {command: [proofmill, health, /tmp/health]}
  periodSeconds: 5
  timeoutSeconds: 5
  failureThreshold: 120
livenessProbe:
  exec: {command: [proofmill, health, /tmp/health, --max-age, 90s]}
  periodSeconds: 15
  timeoutSeconds: 10
  # What is stuck cannot drain.
  terminationGracePeriodSeconds: 30
readinessProbe:
  exec: {command: [proofmill, health, /tmp/health, --ready]}
  periodSeconds: 5
  timeoutSeconds: 5
{{- end }}
