apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    matchLabels: { app: web }
  template:
    metadata:
      labels: { app: web }
    spec:
      terminationGracePeriodSeconds: 0
      containers:
        - name: app
          image: '{{ .Values.image }}'
          command: [sh, -c, '{{ .Values.script }}']
          readinessProbe:
            exec: { command: ['true'] }
            initialDelaySeconds: 2
