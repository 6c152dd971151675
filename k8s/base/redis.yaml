apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: redis
spec:
  serviceName: redis
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app.kubernetes.io/name: redis}
  template:
    metadata:
      labels: {app.kubernetes.io/name: redis, app.kubernetes.io/component: redis}
    spec:
      serviceAccountName: nythros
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
          image: redis:7.4.2
          imagePullPolicy: IfNotPresent
          command: [redis-server, /etc/redis/redis.conf, --requirepass, $(REDISCLI_AUTH)]
          env:
            - name: REDISCLI_AUTH
              valueFrom: {secretKeyRef: {name: nythros, key: redis-password}}
          ports: [{name: redis, containerPort: 6379}]
          # No liveness probe: it would kill a Redis that is loading a large file.
          readinessProbe:
            exec: {command: [sh, -c, redis-cli ping | grep -q PONG]}
            periodSeconds: 2
            timeoutSeconds: 2
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {cpu: "2", memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: config, mountPath: /etc/redis, readOnly: true}
      volumes: [{name: config, configMap: {name: redis}}]
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: redis
spec:
  clusterIP: None
  # Replicas and Sentinels must find each other before any of them is ready.
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: redis}
  ports: [{name: redis, port: 6379}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: redis
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: redis}
