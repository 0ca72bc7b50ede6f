# For the Node Readiness Controller (kubernetes-sigs/node-readiness-controller).
# Keeps new pods off a node whose GPUs are unusable. Running pods stay, and the taint goes when the conditions clear.
#
# A rule can only require a status, so Unknown taints too. That suits a node whose driver is still installing, but a
# blind agent also holds its node back. The GPU Operator's pods must tolerate the taint, or they cannot mend the node.
apiVersion: readiness.node.x-k8s.io/v1alpha1
kind: NodeReadinessRule
metadata:
  name: gpu-vitals
spec:
  # Read the rule's status.dryRunResults, then remove this line.
  dryRun: true
  enforcementMode: continuous
  nodeSelector:
    matchLabels:
      example.com/pool: gpu
  # defaultStatus keeps a node without an agent schedulable.
  conditions:
    - {type: GpuUnhealthy, requiredStatus: "False", defaultStatus: "False"}
    - {type: GpuFabricUnhealthy, requiredStatus: "False", defaultStatus: "False"}
  taint:
    key: readiness.k8s.io/gpu-unhealthy
    effect: NoSchedule
