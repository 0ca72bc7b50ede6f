{{- if .Values.counters }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "gpu-vitals.name" . }}-counters
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "gpu-vitals.labels" . | nindent 4 }}
data:
  counters.csv: {{ toJson .Values.counters }}
{{- end }}
