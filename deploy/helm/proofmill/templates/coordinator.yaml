{{- $own := list . "coordinator" -}}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ include "proofmill.coordinator" . }}
  labels: {{- include "proofmill.labels" $own | nindent 4 }}
spec:
  # A farm has one coordinator.
  replicas: 1
  serviceName: {{ include "proofmill.coordinator" . }}
  selector:
    matchLabels: {{- include "proofmill.labels" $own | nindent 6 }}
  template:
    metadata:
      labels: {{- include "proofmill.labels" $own | nindent 8 }}
    spec:
      {{- include "proofmill.pod" $own | nindent 6 }}
      initContainers:
        # The CA is made on the volume, and never leaves it.
        - name: init
          {{- include "proofmill.image" $own | nindent 10 }}
          {{- include "proofmill.confined" . | nindent 10 }}
          command: [sh, -ec, 'test -f farm/coordinator.toml || proofmill init farm --host "$FARM_HOST"']
          env:
            - name: FARM_HOST
              value: {{ .Values.coordinator.host | default (include "proofmill.service" .) | quote }}
          volumeMounts:
            - {name: farm, mountPath: /var/lib/proofmill}
      containers:
        - name: coordinator
          {{- include "proofmill.image" $own | nindent 10 }}
          {{- include "proofmill.confined" . | nindent 10 }}
          {{- include "proofmill.probes" . | nindent 10 }}
          args: [coordinator, --config, farm/coordinator.toml]
          env:
            - {name: PROOFMILL_LISTEN, value: "0.0.0.0:7420"}
            # For `kubectl exec POD -- proofmill status`.
            - {name: PROOFMILL_CONFIG, value: /var/lib/proofmill/farm/client.toml}
            - {name: PROOFMILL_COORDINATOR, value: "127.0.0.1:7420"}
            {{- include "proofmill.variables" .Values.coordinator.config | indent 12 }}
          ports:
            - {name: control, containerPort: 7420}
            - {name: https, containerPort: 7421}
            - {name: bulk, containerPort: 7422}
          resources: {{ toJson .Values.coordinator.resources }}
          volumeMounts:
            - {name: farm, mountPath: /var/lib/proofmill}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
  volumeClaimTemplates:
    - metadata:
        name: farm
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.coordinator.storage.className }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: {storage: {{ quote .Values.coordinator.storage.size }}}
