apiVersion: apps/v1
kind: Deployment
metadata:
  name: unabridged-worker
spec:
  replicas: 2
  # A draining worker leaves workflows to the others, so a new one must be ready first.
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {app.kubernetes.io/name: unabridged-worker}
  template:
    metadata:
      labels: {app.kubernetes.io/name: unabridged-worker}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9464"}
    spec:
      terminationGracePeriodSeconds: 3630
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      volumes:
        - {name: home, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
      containers:
        - name: worker
          image: unabridged
          args: [worker, --host, 0.0.0.0, --port, "9464"]
          ports:
            - {name: http, containerPort: 9464}
          lifecycle:
            preStop:
              exec:
                # It drains, and its exit ends this hook. After an hour SIGTERM has it hand back what is left.
                command: [sh, -c, "kill -USR1 1 && sleep 3600"]
          # The pool is sized to the limits: here, four converters.
          resources:
            requests: {cpu: "4", memory: 8Gi, ephemeral-storage: 12Gi}
            limits: {cpu: "4", memory: 8Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: home, mountPath: /var/lib/unabridged}
            - {name: tmp, mountPath: /tmp}
          envFrom:
            - configMapRef: {name: unabridged}
            - secretRef: {name: unabridged-credentials}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 10
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: unabridged-worker
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: unabridged-worker}
