apiVersion: apps/v1
kind: Deployment
metadata:
  name: question-generator
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: question-generator}
  template:
    metadata:
      labels: {app.kubernetes.io/name: question-generator, nextq/access: internal}
    spec:
      containers:
        - name: service
          args: [serve, question-generator]
          env:
            - name: NEXTQ_SUITE_KEY
              valueFrom: {secretKeyRef: {name: nextq, key: suite-key}}
          ports:
            - {name: grpc, containerPort: 7475}
            - {name: metrics, containerPort: 7485}
          startupProbe: {grpc: {port: 7475}}
          readinessProbe: {grpc: {port: 7475}}
          livenessProbe: {grpc: {port: 7475}}
          resources:
            requests: {cpu: 500m, memory: 1536Mi}
            limits: {cpu: "2", memory: 3Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: question-generator
spec:
  # Headless: callers get every ready pod's address, and balance each call themselves.
  clusterIP: None
  selector: {app.kubernetes.io/name: question-generator}
  ports:
    - {name: grpc, port: 7475, appProtocol: grpc}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: question-generator
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: question-generator}
  minReplicas: 1
  maxReplicas: 3
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: AverageValue, averageValue: 1200m}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: question-generator
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: question-generator}
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
