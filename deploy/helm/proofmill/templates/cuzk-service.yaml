{{- $own := list . "coordinator" -}}
{{- $service := .Values.coordinator.cuzkService -}}
{{- with include "proofmill.cuzkPort" . -}}
# Curio sends no credentials, so its port has a Service of its own, and is not exposed with the farm's.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "proofmill.cuzk" $ }}
  labels: {{- include "proofmill.labels" $own | nindent 4 }}
  annotations: {{ toJson $service.annotations }}
spec:
  type: {{ $service.type }}
  {{- if ne $service.type "ClusterIP" }}
  # cuzk.allow must see the caller's address, and not a node's.
  externalTrafficPolicy: Local
  {{- end }}
  selector: {{- include "proofmill.labels" $own | nindent 4 }}
  ports:
    - {name: grpc, port: {{ . }}, targetPort: grpc}
{{- end }}
