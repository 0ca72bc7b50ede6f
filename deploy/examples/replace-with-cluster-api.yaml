# For Cluster API. Apply it in the management cluster, in the namespace of the workload cluster's objects.
# Has the MachineSet replace a machine whose GPU fault has stood for ten minutes.
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineHealthCheck
metadata:
  name: gpu-vitals
spec:
  clusterName: my-cluster
  selector:
    matchLabels:
      cluster.x-k8s.io/deployment-name: my-gpu-pool
  checks:
    # The default of ten minutes would also replace GPU machines that are merely slow to boot.
    nodeStartupTimeoutSeconds: 1800
    unhealthyNodeConditions:
      - {type: GpuUnhealthy, status: "True", timeoutSeconds: 600}
      - {type: GpuFabricUnhealthy, status: "True", timeoutSeconds: 1800}
  remediation:
    # When many nodes fail at once, the cause is a rollout and new machines will not help.
    triggerIf:
      unhealthyLessThanOrEqualTo: 10%
