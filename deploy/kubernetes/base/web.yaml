apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: web}
  template:
    metadata:
      labels: {app.kubernetes.io/name: web, nextq/access: public}
    spec:
      containers:
        - name: service
          args: [serve, web]
          ports:
            - {name: http, containerPort: 7476}
            - {name: metrics, containerPort: 7486}
          startupProbe: {httpGet: {port: http, path: /healthz}}
          readinessProbe: {httpGet: {port: http, path: /healthz}}
          livenessProbe: {httpGet: {port: http, path: /healthz}}
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {cpu: "1", memory: 1Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  selector: {app.kubernetes.io/name: web}
  ports:
    - {name: http, port: 7476, appProtocol: http}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: web
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 2
  maxReplicas: 4
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: AverageValue, averageValue: 600m}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: web
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: web}
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
