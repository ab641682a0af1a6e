# The suite on a Redis that you run. Give its URL to make-secret, and its port to network-policy.yaml.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: nextq
resources: [../base, network-policy.yaml]
