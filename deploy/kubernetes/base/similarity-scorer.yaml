apiVersion: apps/v1
kind: Deployment
metadata:
  name: similarity-scorer
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: similarity-scorer}
  template:
    metadata:
      labels: {app.kubernetes.io/name: similarity-scorer, nextq/access: internal}
    spec:
      containers:
        - name: service
          args: [serve, similarity-scorer]
          env:
            - name: NEXTQ_SUITE_KEY
              valueFrom: {secretKeyRef: {name: nextq, key: suite-key}}
          ports:
            - {name: grpc, containerPort: 7472}
            - {name: metrics, containerPort: 7482}
          startupProbe: {grpc: {port: 7472}}
          readinessProbe: {grpc: {port: 7472}}
          livenessProbe: {grpc: {port: 7472}}
          resources:
            requests: {cpu: 500m, memory: 1280Mi}
            limits: {cpu: "2", memory: 2560Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: similarity-scorer
spec:
  # Headless: callers get every ready pod's address, and balance each call themselves.
  clusterIP: None
  selector: {app.kubernetes.io/name: similarity-scorer}
  ports:
    - {name: grpc, port: 7472, appProtocol: grpc}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: similarity-scorer
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: similarity-scorer}
  minReplicas: 2
  maxReplicas: 12
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: AverageValue, averageValue: 1200m}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: similarity-scorer
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: similarity-scorer}
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
