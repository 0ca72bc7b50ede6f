# For the Node Health Check and Self Node Remediation operators (medik8s).
# Reboots a node that has a GPU or fabric fault. The new boot clears faults that were read from the kernel log.
apiVersion: self-node-remediation.medik8s.io/v1alpha1
kind: SelfNodeRemediationTemplate
metadata:
  name: gpu-vitals-reboot
  # The namespace in which Self Node Remediation runs.
  namespace: self-node-remediation
spec:
  template:
    spec:
      remediationStrategy: Automatic
---
apiVersion: remediation.medik8s.io/v1alpha1
kind: NodeHealthCheck
metadata:
  name: gpu-vitals
spec:
  # No other NodeHealthCheck may select these nodes. If one does, add the conditions to that one.
  selector:
    matchLabels:
      example.com/pool: gpu
  # When many nodes fail at once, the cause is a rollout and reboots will not help.
  minHealthy: 90%
  unhealthyConditions:
    - {type: GpuUnhealthy, status: "True", duration: 2m}
    - {type: GpuFabricUnhealthy, status: "True", duration: 10m}
  remediationTemplate:
    apiVersion: self-node-remediation.medik8s.io/v1alpha1
    kind: SelfNodeRemediationTemplate
    name: gpu-vitals-reboot
    namespace: self-node-remediation
