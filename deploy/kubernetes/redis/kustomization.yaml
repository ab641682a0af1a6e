apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
labels:
  - pairs: {app.kubernetes.io/part-of: nextq}
    includeTemplates: true
resources: [redis.yaml, network-policies.yaml]
