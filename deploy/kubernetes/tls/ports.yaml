apiVersion: apps/v1
kind: Deployment
metadata:
  name: orchestrator
spec:
  template:
    spec:
      containers:
        - name: service
          env:
            - {name: NEXTQ_URL, value: "127.0.0.1:7477"}
          startupProbe: {grpc: {port: 7477}}
          readinessProbe: {grpc: {port: 7477}}
          livenessProbe: {grpc: {port: 7477}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  template:
    spec:
      containers:
        - name: service
          startupProbe: {httpGet: {scheme: HTTPS}}
          readinessProbe: {httpGet: {scheme: HTTPS}}
          livenessProbe: {httpGet: {scheme: HTTPS}}
