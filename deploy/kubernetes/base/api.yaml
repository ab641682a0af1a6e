# One stable address for the public API, for a gateway and for clients that do not balance calls.
apiVersion: v1
kind: Service
metadata:
  name: api
spec:
  selector: {app.kubernetes.io/name: orchestrator}
  ports:
    - {name: grpc, port: 7470, appProtocol: kubernetes.io/h2c}
