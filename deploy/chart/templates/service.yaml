apiVersion: v1
kind: Service
metadata:
  name: {{ include "gpu-vitals.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "gpu-vitals.labels" . | nindent 4 }}
spec:
  # It exists for discovery. A virtual address would only cost every node a rule for each agent.
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    {{- include "gpu-vitals.selector" . | nindent 4 }}
  ports:
    - {name: metrics, port: {{ .Values.port }}, targetPort: metrics}
