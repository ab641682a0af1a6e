apiVersion: apps/v1
kind: Deployment
metadata:
  name: retriever
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: retriever}
  template:
    metadata:
      labels: {app.kubernetes.io/name: retriever, nextq/access: internal, nextq/redis: client}
    spec:
      containers:
        - name: service
          args: [serve, retriever]
          env:
            - name: NEXTQ_SUITE_KEY
              valueFrom: {secretKeyRef: {name: nextq, key: suite-key}}
            - name: NEXTQ_REDIS_URL
              valueFrom: {secretKeyRef: {name: nextq, key: redis-url}}
          ports:
            - {name: grpc, containerPort: 7471}
            - {name: metrics, containerPort: 7481}
          startupProbe: {grpc: {port: 7471}}
          readinessProbe: {grpc: {port: 7471}}
          livenessProbe: {grpc: {port: 7471}}
          resources:
            requests: {cpu: 250m, memory: 1Gi}
            limits: {cpu: "2", memory: 3Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: retriever
spec:
  # Headless: callers get every ready pod's address, and balance each call themselves.
  clusterIP: None
  selector: {app.kubernetes.io/name: retriever}
  ports:
    - {name: grpc, port: 7471, appProtocol: grpc}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: retriever
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: retriever}
  minReplicas: 2
  maxReplicas: 6
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: AverageValue, averageValue: 1200m}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: retriever
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: retriever}
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
