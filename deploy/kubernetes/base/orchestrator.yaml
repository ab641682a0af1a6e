apiVersion: apps/v1
kind: Deployment
metadata:
  name: orchestrator
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: orchestrator}
  template:
    metadata:
      labels: {app.kubernetes.io/name: orchestrator, nextq/access: public, nextq/redis: client}
    spec:
      containers:
        - name: service
          args: [serve, orchestrator]
          env:
            - name: NEXTQ_SUITE_KEY
              valueFrom: {secretKeyRef: {name: nextq, key: suite-key}}
            - name: NEXTQ_TEACHER_KEY
              valueFrom: {secretKeyRef: {name: nextq, key: teacher-key}}
            - name: NEXTQ_REDIS_URL
              valueFrom: {secretKeyRef: {name: nextq, key: redis-url}}
            # For `kubectl exec deploy/orchestrator -- nextq ...`.
            - {name: NEXTQ_URL, value: "127.0.0.1:7470"}
          ports:
            - {name: grpc, containerPort: 7470}
            - {name: metrics, containerPort: 7480}
          startupProbe: {grpc: {port: 7470}}
          readinessProbe: {grpc: {port: 7470}}
          livenessProbe: {grpc: {port: 7470}}
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {cpu: "1", memory: 3Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: orchestrator
spec:
  # Headless: callers get every ready pod's address, and balance each call themselves.
  clusterIP: None
  selector: {app.kubernetes.io/name: orchestrator}
  ports:
    - {name: grpc, port: 7470, appProtocol: grpc}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: orchestrator
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: orchestrator}
  minReplicas: 2
  maxReplicas: 6
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: AverageValue, averageValue: 600m}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: orchestrator
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: orchestrator}
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
