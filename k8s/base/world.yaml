apiVersion: apps/v1
kind: Deployment
metadata:
  name: world
  labels: {app.kubernetes.io/component: world}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: world}
  template:
    metadata:
      labels: {app.kubernetes.io/name: world, app.kubernetes.io/component: world}
    spec:
      containers:
        - name: main
          image: nythros/world
          command: [nythros-world]
          env:
            - name: NYTHROS_KEY
              valueFrom: {secretKeyRef: {name: nythros, key: key-world}}
            - name: NYTHROS_KEYS
              valueFrom: {secretKeyRef: {name: nythros, key: keys}}
            - name: POD_IP
              valueFrom: {fieldRef: {fieldPath: status.podIP}}
            - {name: NYTHROS_ADVERTISE, value: "$(POD_IP):18290"}
            # Edges dial the pod itself, so there is no load balancer to wait for.
            - {name: NYTHROS_UNREADY_SECONDS, value: "0"}
          ports: [{name: grpc, containerPort: 18290}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: world
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: world}
---
apiVersion: v1
kind: Service
metadata:
  name: world
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: world}
  ports: [{name: grpc, port: 18290}]
