apiVersion: apps/v1
kind: Deployment
metadata:
  name: unabridged-service
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {app.kubernetes.io/name: unabridged-service}
  template:
    metadata:
      labels: {app.kubernetes.io/name: unabridged-service}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "3002"}
    spec:
      terminationGracePeriodSeconds: 30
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
        - name: service
          image: unabridged
          args: [serve, --host, 0.0.0.0, --port, "3002"]
          ports:
            - {name: http, containerPort: 3002}
          lifecycle:
            preStop:
              exec:
                # Until the proxies have stopped sending it requests.
                command: [sleep, "5"]
          resources:
            requests: {cpu: 500m, memory: 512Mi, ephemeral-storage: 12Gi}
            limits: {memory: 4Gi}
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
          env:
            - name: UNABRIDGED_API_KEYS
              valueFrom:
                secretKeyRef: {name: unabridged-api-keys, key: keys}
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
apiVersion: v1
kind: Service
metadata:
  name: unabridged
spec:
  selector: {app.kubernetes.io/name: unabridged-service}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: unabridged-service
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: unabridged-service}
