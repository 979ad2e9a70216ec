{{- $own := list . "coordinator" -}}
apiVersion: v1
kind: Service
metadata:
  name: {{ include "proofmill.coordinator" . }}
  labels: {{- include "proofmill.labels" $own | nindent 4 }}
  annotations: {{ toJson .Values.coordinator.service.annotations }}
spec:
  type: {{ .Values.coordinator.service.type }}
  selector: {{- include "proofmill.labels" $own | nindent 4 }}
  ports:
    - {name: control, port: 7420, targetPort: control}
    - {name: https, port: 7421, targetPort: https}
    - {name: bulk, port: 7422, targetPort: bulk}
