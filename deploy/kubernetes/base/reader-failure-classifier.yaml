apiVersion: apps/v1
kind: Deployment
metadata:
  name: reader-failure-classifier
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: reader-failure-classifier}
  template:
    metadata:
      labels: {app.kubernetes.io/name: reader-failure-classifier, nextq/access: internal}
    spec:
      containers:
        - name: service
          args: [serve, reader-failure-classifier]
          env:
            - name: NEXTQ_SUITE_KEY
              valueFrom: {secretKeyRef: {name: nextq, key: suite-key}}
          ports:
            - {name: grpc, containerPort: 7474}
            - {name: metrics, containerPort: 7484}
          startupProbe: {grpc: {port: 7474}}
          readinessProbe: {grpc: {port: 7474}}
          livenessProbe: {grpc: {port: 7474}}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {cpu: "1", memory: 1Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: reader-failure-classifier
spec:
  # Headless: callers get every ready pod's address, and balance each call themselves.
  clusterIP: None
  selector: {app.kubernetes.io/name: reader-failure-classifier}
  ports:
    - {name: grpc, port: 7474, appProtocol: grpc}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: reader-failure-classifier
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: reader-failure-classifier}
  minReplicas: 1
  maxReplicas: 3
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: AverageValue, averageValue: 600m}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: reader-failure-classifier
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: reader-failure-classifier}
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
