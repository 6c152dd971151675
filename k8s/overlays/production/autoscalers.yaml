# Their minimum is the number of replicas: a count on the Deployment would be reset by every apply.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: auth-token
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: auth-token}
  minReplicas: 2
  maxReplicas: 8
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: AverageValue, averageValue: 600m}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: social
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: social}
  minReplicas: 2
  maxReplicas: 8
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: AverageValue, averageValue: 600m}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: auction-ledger
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: auction-ledger}
  minReplicas: 2
  maxReplicas: 8
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: AverageValue, averageValue: 600m}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: mail
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: mail}
  minReplicas: 2
  maxReplicas: 8
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: AverageValue, averageValue: 600m}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: quest
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: quest}
  minReplicas: 2
  maxReplicas: 8
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: AverageValue, averageValue: 600m}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: leaderboard
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: leaderboard}
  minReplicas: 2
  maxReplicas: 8
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: AverageValue, averageValue: 600m}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: gateway
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: gateway}
  minReplicas: 2
  maxReplicas: 20
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: AverageValue, averageValue: 600m}}
  behavior:
    # Each pod that goes makes its players reconnect.
    scaleDown: {stabilizationWindowSeconds: 900, policies: [{type: Pods, value: 1, periodSeconds: 300}]}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: chat
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: chat}
  minReplicas: 2
  maxReplicas: 20
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: AverageValue, averageValue: 600m}}
  behavior:
    # Each pod that goes makes its players reconnect.
    scaleDown: {stabilizationWindowSeconds: 900, policies: [{type: Pods, value: 1, periodSeconds: 300}]}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: team
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: team}
  minReplicas: 2
  maxReplicas: 20
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: AverageValue, averageValue: 600m}}
  behavior:
    # Each pod that goes makes its players reconnect.
    scaleDown: {stabilizationWindowSeconds: 900, policies: [{type: Pods, value: 1, periodSeconds: 300}]}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: map
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: map}
  minReplicas: 2
  maxReplicas: 20
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: AverageValue, averageValue: 600m}}
  behavior:
    # Each pod that goes makes its players reconnect.
    scaleDown: {stabilizationWindowSeconds: 900, policies: [{type: Pods, value: 1, periodSeconds: 300}]}
