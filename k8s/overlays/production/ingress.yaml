apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: edges
  annotations:
    # Quiet clients send nothing. Give any other controller the same long idle timeout.
    nginx.ingress.kubernetes.io/proxy-read-timeout: "86400"
    nginx.ingress.kubernetes.io/proxy-send-timeout: "86400"
spec:
  tls:
    - secretName: nythros-tls
      hosts: [gateway.example.com, chat.example.com, team.example.com, map.example.com]
  rules:
    - host: gateway.example.com
      http:
        paths: [{path: /, pathType: Prefix, backend: {service: {name: gateway, port: {name: websocket}}}}]
    - host: chat.example.com
      http:
        paths: [{path: /, pathType: Prefix, backend: {service: {name: chat, port: {name: websocket}}}}]
    - host: team.example.com
      http:
        paths: [{path: /, pathType: Prefix, backend: {service: {name: team, port: {name: websocket}}}}]
    - host: map.example.com
      http:
        paths: [{path: /, pathType: Prefix, backend: {service: {name: map, port: {name: websocket}}}}]
