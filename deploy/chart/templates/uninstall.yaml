{{- if .Values.removeConditionsOnUninstall }}
{{- $name := printf "%s-uninstall" (include "gpu-vitals.name" .) }}
{{- /* A post-delete hook: an upgrade never runs it, and by then the agents have lost the right to undo its work. */}}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  annotations:
    {{- include "gpu-vitals.afterUninstall" . | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  annotations:
    {{- include "gpu-vitals.afterUninstall" . | nindent 4 }}
rules:
  - {apiGroups: [""], resources: [nodes], verbs: [list]}
  - {apiGroups: [""], resources: [nodes/status], verbs: [patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}
  annotations:
    {{- include "gpu-vitals.afterUninstall" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ .Release.Namespace | quote }}}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  annotations:
    {{- include "gpu-vitals.afterUninstall" . | nindent 4 }}
    helm.sh/hook-weight: "1"
spec:
  backoffLimit: 4
  template:
    spec:
      serviceAccountName: {{ $name }}
      restartPolicy: Never
      enableServiceLinks: false
      {{- with .Values.imagePullSecrets }}
      imagePullSecrets:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      nodeSelector: {kubernetes.io/os: linux}
      # Not the agent's tolerations, which would let it land on a dead node.
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists}
        - {key: node-role.kubernetes.io/control-plane, operator: Exists}
      containers:
        - name: remove-conditions
          {{- include "gpu-vitals.image" . | nindent 10 }}
          args: [remove-conditions, --all]
          env:
            - {name: NVIDIA_VISIBLE_DEVICES, value: void}
          resources:
            requests: {cpu: 100m, memory: 192Mi}
            limits: {memory: 192Mi}
          securityContext:
            runAsNonRoot: true
            runAsUser: 65534
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
{{- end }}
