# A stand-in for an operator. Autopilot sizes nodes, and bills, by what pods request.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: operator
spec:
  selector:
    matchLabels: {app: operator}
  template:
    metadata:
      labels: {app: operator}
    spec:
      containers:
        - name: operator
          image: registry.k8s.io/pause:3.10
          resources:
            requests: {cpu: 250m, memory: 512Mi}
