# Nothing comes in or goes out but what is listed here, so no pod can reach the internet.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: only-dns-and-metrics
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/part-of: nextq}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
      ports: [{port: metrics}]
  egress:
    # To any address, since a node-local DNS cache is not a pod that a selector could name.
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: orchestrator
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: orchestrator}
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{port: 7470}]
  egress:
    - to:
        - podSelector:
            matchLabels: {nextq/access: internal}
      ports: [{port: 7471, endPort: 7475}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: internal-services
spec:
  podSelector:
    matchLabels: {nextq/access: internal}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: orchestrator}
      ports: [{port: grpc}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: web
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: web}
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{port: 7476}]
  egress:
    - to:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: orchestrator}
      ports: [{port: 7470}]
