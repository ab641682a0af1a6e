apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: redis
spec:
  serviceName: redis
  selector:
    matchLabels: {app.kubernetes.io/name: redis}
  template:
    metadata:
      labels: {app.kubernetes.io/name: redis}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        runAsGroup: 999
        fsGroup: 999
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: redis
          image: valkey/valkey:8.1
          # The settings come on standard input, which keeps the password out of the process list.
          command:
            - bash
            - -c
            - |
              exec valkey-server - <<SETTINGS
              requirepass "$REDISCLI_AUTH"
              dir /data
              appendonly yes
              appendfsync always
              save ""
              maxmemory 1gb
              maxmemory-policy noeviction
              SETTINGS
          env:
            - name: REDISCLI_AUTH
              valueFrom: {secretKeyRef: {name: nextq, key: redis-password}}
          ports:
            - {name: redis, containerPort: 6379}
          # The port opens at once, but PONG comes only when the append-only file has been read.
          startupProbe: {tcpSocket: {port: redis}, periodSeconds: 2, failureThreshold: 30}
          livenessProbe: {tcpSocket: {port: redis}, timeoutSeconds: 5, failureThreshold: 6}
          readinessProbe:
            exec: {command: [sh, -c, "valkey-cli ping | grep -q PONG"]}
            periodSeconds: 5
            timeoutSeconds: 5
          # Twice maxmemory: rewriting the append-only file forks the server.
          resources:
            requests: {cpu: 100m, memory: 1Gi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 8Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: redis
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: redis}
  ports:
    - {name: redis, port: 6379}
