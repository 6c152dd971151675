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
            # Repeated, because a variable must come before the one that refers to it.
            - name: REDIS_PASSWORD
              valueFrom: {secretKeyRef: {name: nythros, key: redis-password}}
            - name: NYTHROS_REDIS_URL
              value: redis+sentinel://:$(REDIS_PASSWORD)@redis-0.redis:26379,redis-1.redis:26379,redis-2.redis:26379/nythros
