# What every Deployment has in common. kustomization.yaml lays it over each.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    spec:
      automountServiceAccountToken: false
      # A Service named nextq would otherwise set NEXTQ_PORT and NEXTQ_SERVICE_HOST.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 50
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/part-of: nextq}
          matchLabelKeys: [app.kubernetes.io/name]
      containers:
        - name: service
          image: nextq
          envFrom:
            - configMapRef: {name: settings}
          env:
            # Libraries would count the node's cores, and the limit would then throttle every thread.
            - name: NEXTQ_THREADS
              valueFrom: {resourceFieldRef: {resource: limits.cpu}}
          # Models load on first use, in a thread, so the checks answer throughout.
          startupProbe: {periodSeconds: 2, timeoutSeconds: 2, failureThreshold: 60}
          readinessProbe: {periodSeconds: 5, timeoutSeconds: 5, failureThreshold: 3}
          livenessProbe: {periodSeconds: 10, timeoutSeconds: 10, failureThreshold: 6}
          # Cluster DNS may give out this pod's address for 30 seconds more.
          lifecycle:
            preStop: {sleep: {seconds: 30}}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: 512Mi}
