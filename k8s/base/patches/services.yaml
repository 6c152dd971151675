apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      containers:
        - name: main
          env:
            - name: NYTHROS_KEYS
              valueFrom: {secretKeyRef: {name: nythros, key: keys}}
            - name: REDIS_PASSWORD
              valueFrom: {secretKeyRef: {name: nythros, key: redis-password}}
            - {name: NYTHROS_REDIS_URL, value: "redis://:$(REDIS_PASSWORD)@redis-0.redis:6379"}
          ports: [{name: grpc, containerPort: 18290}]
