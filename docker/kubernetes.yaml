# The workers of one app. Set the ConfigMap and the image, then: kubectl apply -f kubernetes.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: fraud
data:
  STREAMNB_BOOTSTRAP_SERVERS: kafka:9092
  STREAMNB_APP: fraud
  STREAMNB_INPUT: payments
  STREAMNB_LABELS: verdicts
  STREAMNB_OUTPUT: scores
  STREAMNB_LOG_FORMAT: json
---
apiVersion: apps/v1
kind: StatefulSet # for its stable names and volumes
metadata:
  name: fraud
spec:
  replicas: 2
  serviceName: fraud
  podManagementPolicy: Parallel
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: streamnb
      app.kubernetes.io/instance: fraud
  template:
    metadata:
      labels: *labels
    spec:
      terminationGracePeriodSeconds: 30
      automountServiceAccountToken: false
      enableServiceLinks: false # a Service named streamnb-x would set STREAMNB_X variables
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: *labels
      containers:
        - name: worker
          image: registry.example.com/streamnb:1
          args: [serve]
          envFrom:
            - configMapRef: {name: fraud}
          env:
            - name: STREAMNB_INSTANCE
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
            - name: STREAMNB_CLIENT_PROPERTY
              valueFrom:
                secretKeyRef: {name: fraud, key: properties, optional: true}
          volumeMounts:
            - {name: state, mountPath: /state}
          ports:
            - {name: metrics, containerPort: 9464}
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 20
            timeoutSeconds: 10
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: "1", memory: 2Gi}
            limits: {memory: 2Gi}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          terminationMessagePolicy: FallbackToLogsOnError
  volumeClaimTemplates:
    - metadata:
        name: state # only a cache of what Kafka holds, so it needs no backup
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: fraud
  labels:
    app.kubernetes.io/name: streamnb
spec:
  clusterIP: None
  publishNotReadyAddresses: true # a worker that is not ready is the one to scrape
  selector:
    app.kubernetes.io/name: streamnb
    app.kubernetes.io/instance: fraud
  ports:
    - {name: metrics, port: 9464, targetPort: metrics}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: fraud
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow # or an outage of Kafka would block every drain
  selector:
    matchLabels:
      app.kubernetes.io/name: streamnb
      app.kubernetes.io/instance: fraud
