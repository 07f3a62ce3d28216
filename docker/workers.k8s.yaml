# Build the image with docker/Dockerfile. The workers fetch the server's libraries by themselves.
# kubectl create secret generic judge --from-literal=redis=rediss://:PASSWORD@HOST:6379
# kubectl apply -f docker/workers.k8s.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: judge-worker
spec:
  replicas: 4
  selector:
    matchLabels: { app: judge-worker }
  template:
    metadata:
      labels: { app: judge-worker }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: worker
          image: judge:0.3.0
          args: [worker, --jobs, "1", --memory, "2048", --json-logs] # the limit is for one large match
          env:
            - name: JUDGE_REDIS
              valueFrom:
                secretKeyRef: { name: judge, key: redis }
          resources: # no CPU limit: being throttled would weaken bots that go by the wall clock
            requests: { cpu: "1", memory: 2Gi }
            limits: { memory: 6Gi }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: cache, mountPath: /home/judge }
      volumes:
        - name: cache
          emptyDir: {}
