apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: nextq
labels:
  - pairs: {app.kubernetes.io/part-of: nextq}
    includeTemplates: true
resources:
  - namespace.yaml
  - network-policies.yaml
  - api.yaml
  - orchestrator.yaml
  - retriever.yaml
  - similarity-scorer.yaml
  - reader.yaml
  - reader-failure-classifier.yaml
  - question-generator.yaml
  - web.yaml
patches:
  - path: every-service.yaml
    target: {kind: Deployment}
# Any NEXTQ_* setting may go here. A change rolls the pods.
configMapGenerator:
  - name: settings
    literals: [NEXTQ_LOG_LEVEL=info]
# Your registry's copy of the image that deploy/Dockerfile builds.
images:
  - {name: nextq, newName: localhost/nextq, newTag: local}
