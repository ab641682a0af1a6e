apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      containers:
        - name: service
          env:
            - {name: NEXTQ_TLS_CERT, value: /tls/tls.crt}
            - {name: NEXTQ_TLS_KEY, value: /tls/tls.key}
          volumeMounts:
            - {name: tls, mountPath: /tls, readOnly: true}
      volumes:
        - name: tls
          secret: {secretName: nextq-tls}
