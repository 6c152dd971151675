# One copy, on a volume. More copies need a bucket in NYTHROS_FILES, or a volume that they can all mount.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ops
  labels: {app.kubernetes.io/component: service}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: ops}
  template:
    metadata:
      labels: {app.kubernetes.io/name: ops, app.kubernetes.io/component: service}
    spec:
      securityContext: {fsGroup: 65532, fsGroupChangePolicy: OnRootMismatch}
      affinity:
        podAffinity:
          # A new pod starts before the old one ends, and the volume can be on one node only.
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {app.kubernetes.io/name: ops}
      containers:
        - name: main
          image: nythros/ops
          command: [nythros-ops]
          env:
            - name: NYTHROS_KEY
              valueFrom: {secretKeyRef: {name: nythros, key: key-ops}}
            - {name: NYTHROS_CONSOLE_LISTEN, value: "0.0.0.0:18280"}
          ports: [{name: console, containerPort: 18280}]
          volumeMounts: [{name: files, mountPath: /files}]
      volumes: [{name: files, persistentVolumeClaim: {claimName: ops-files}}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: ops-files
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 50Gi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: ops
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: ops}
---
apiVersion: v1
kind: Service
metadata:
  name: ops
spec:
  selector: {app.kubernetes.io/name: ops}
  ports: [{name: grpc, port: 18290}, {name: console, port: 18280}]
