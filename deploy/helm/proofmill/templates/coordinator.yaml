{{- $own := list . "coordinator" -}}
{{- $config := include "proofmill.config" .Values.coordinator | fromJson -}}
{{- $https := $config.PROOFMILL_HTTP_LISTEN | default "7421" | splitList ":" | last -}}
{{- /* The last two are for `kubectl exec POD -- proofmill status`. */ -}}
{{- $defaults := dict
  "PROOFMILL_LISTEN" "0.0.0.0:7420"
  "PROOFMILL_CONFIG" "/var/lib/proofmill/farm/client.toml"
  "PROOFMILL_COORDINATOR" "127.0.0.1:7420" -}}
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
            {{- include "proofmill.env" (merge $config $defaults) | indent 12 }}
          ports:
            - {name: control, containerPort: 7420}
            - {name: https, containerPort: {{ $https }}}
            - {name: bulk, containerPort: 7422}
            {{- with include "proofmill.cuzkPort" . }}
            - {name: grpc, containerPort: {{ . }}}
            {{- end }}
          resources: {{ toJson .Values.coordinator.resources }}
          volumeMounts:
            - {name: farm, mountPath: /var/lib/proofmill}
            - {name: tmp, mountPath: /tmp}
            {{- include "proofmill.filecoinMount" .Values.coordinator | indent 12 }}
      volumes:
        - {name: tmp, emptyDir: {}}
        {{- include "proofmill.filecoinVolume" .Values.coordinator | indent 8 }}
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
