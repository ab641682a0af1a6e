apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: redis-clients
spec:
  podSelector:
    matchLabels: {nextq/redis: client}
  policyTypes: [Egress]
  egress:
    # Add `to: [{ipBlock: {cidr: ...}}]` to allow your Redis's addresses alone.
    - ports: [{port: 6379, endPort: 6380}]
