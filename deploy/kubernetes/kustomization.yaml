# The suite with a Redis of its own. Run make-secret once, and then `kubectl apply -k deploy/kubernetes`.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: nextq
resources: [base, redis]
