# TLS on both public ports, from the kubernetes.io/tls Secret `nextq-tls`. List it under `components`.
# The orchestrator then takes the web service's calls and the kubelet's probes on port 7477, without TLS.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: certificate.yaml
    target: {kind: Deployment, name: orchestrator|web}
  - path: ports.yaml
  - target: {kind: NetworkPolicy, name: orchestrator}
    patch: |-
      - op: add
        path: /spec/ingress/-
        value:
          from: [{podSelector: {matchLabels: {app.kubernetes.io/name: web}}}]
          ports: [{port: 7477}]
  - target: {kind: NetworkPolicy, name: web}
    patch: |-
      - {op: replace, path: /spec/egress/0/ports/0/port, value: 7477}
  - target: {kind: Service, name: api|web}
    patch: |-
      - {op: replace, path: /spec/ports/0/appProtocol, value: https}
