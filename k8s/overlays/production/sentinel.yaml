apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: redis
spec:
  # Lets the Sentinels find a returned node before the next one goes.
  minReadySeconds: 15
  template:
    spec:
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: DoNotSchedule
          labelSelector:
            matchLabels: {app.kubernetes.io/name: redis}
      containers:
        - name: redis
          command: [sh, /etc/redis/start-redis.sh, server]
          readinessProbe:
            exec: {command: [sh, -c, "redis-cli info replication | grep -Eq 'role:master|master_link_status:up'"]}
        - name: sentinel
          image: redis:7.4.2
          imagePullPolicy: IfNotPresent
          command: [sh, /etc/redis/start-redis.sh, sentinel]
          env:
            - name: REDISCLI_AUTH
              valueFrom: {secretKeyRef: {name: nythros, key: redis-password}}
          ports: [{name: sentinel, containerPort: 26379}]
          readinessProbe:
            exec: {command: [sh, -c, redis-cli -p 26379 ping | grep -q PONG]}
            periodSeconds: 2
            timeoutSeconds: 2
          resources:
            requests: {cpu: 10m, memory: 32Mi}
            limits: {cpu: 500m, memory: 128Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: config, mountPath: /etc/redis, readOnly: true}
