apiVersion: apps/v1
kind: Deployment
metadata:
  name: reader
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: reader}
  template:
    metadata:
      labels: {app.kubernetes.io/name: reader, nextq/access: internal}
    spec:
      containers:
        - name: service
          args: [serve, reader]
          env:
            - name: NEXTQ_SUITE_KEY
              valueFrom: {secretKeyRef: {name: nextq, key: suite-key}}
          ports:
            - {name: grpc, containerPort: 7473}
            - {name: metrics, containerPort: 7483}
          startupProbe: {grpc: {port: 7473}}
          readinessProbe: {grpc: {port: 7473}}
          livenessProbe: {grpc: {port: 7473}}
          resources:
            requests: {cpu: 500m, memory: 1536Mi}
            limits: {cpu: "2", memory: 4Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: reader
spec:
  # Headless: callers get every ready pod's address, and balance each call themselves.
  clusterIP: None
  selector: {app.kubernetes.io/name: reader}
  ports:
    - {name: grpc, port: 7473, appProtocol: grpc}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: reader
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: reader}
  minReplicas: 1
  maxReplicas: 6
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: AverageValue, averageValue: 1200m}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: reader
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: reader}
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
