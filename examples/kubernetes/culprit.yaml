# Gateways and diagnosing Collectors, with a Kafka that you already run.
# Not run on a cluster; the API server of Kubernetes 1.34 accepts it in a dry run.
# The two Collector configurations that it mounts are tested.
#
# Build the Dockerfile, push it, and put its name in the two `image` lines. Fill in culprit-env, create the topic
# as docs/scaling.md says, and then:
#
#   kubectl create configmap culprit-config --from-file examples/kafka
#   kubectl apply -f examples/kubernetes/culprit.yaml
#
# Send OTLP to culprit-gateway:4317 or 4318. Each pod has its own metrics on port 8888.

apiVersion: v1
kind: ConfigMap
metadata:
  name: culprit-env
data:
  KAFKA_BROKERS: kafka:9092
  BACKEND_URL: http://jaeger:4318
  METRICS_CONFIG: "service::telemetry::metrics::readers: [{pull: {exporter: {prometheus: {host: 0.0.0.0, port: 8888, without_type_suffix: true, without_units: true}}}}]"
---
apiVersion: v1
kind: Service
metadata:
  name: culprit-gateway
spec:
  selector: {app.kubernetes.io/name: culprit-gateway}
  ports:
    - {name: otlp-grpc, port: 4317, appProtocol: grpc}
    - {name: otlp-http, port: 4318, appProtocol: http}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: culprit-gateway
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: culprit-gateway}
  template:
    metadata:
      labels: {app.kubernetes.io/name: culprit-gateway}
    spec:
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, runAsUser: 65532, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: collector
          image: registry.example.com/culprit:0.1.0
          args: [--config=/etc/culprit/gateway.yaml, "--config=env:METRICS_CONFIG"]
          envFrom:
            - configMapRef: {name: culprit-env}
          env:
            - {name: OTLP_GRPC, value: "0.0.0.0:4317"}
            - {name: OTLP_HTTP, value: "0.0.0.0:4318"}
          ports:
            - {name: otlp-grpc, containerPort: 4317}
            - {name: otlp-http, containerPort: 4318}
            - {name: metrics, containerPort: 8888}
          readinessProbe:
            tcpSocket: {port: otlp-http}
          resources:
            requests: {cpu: 500m, memory: 1280Mi}
            limits: {memory: 1280Mi} # a quarter above memory_limiter
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: config, mountPath: /etc/culprit, readOnly: true}
      volumes:
        - {name: config, configMap: {name: culprit-config}}
---
apiVersion: v1
kind: Service
metadata:
  name: culprit-diagnoser
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: culprit-diagnoser}
  ports:
    - {name: metrics, port: 8888}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: culprit-diagnoser
spec:
  replicas: 2 # at most one for each partition
  serviceName: culprit-diagnoser
  # Pods that start together share out the partitions once.
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app.kubernetes.io/name: culprit-diagnoser}
  template:
    metadata:
      labels: {app.kubernetes.io/name: culprit-diagnoser}
    spec:
      automountServiceAccountToken: false
      # Time to deliver open runs, with enough of the 2 m session_timeout left for the next pod to start.
      terminationGracePeriodSeconds: 60
      securityContext: {runAsNonRoot: true, runAsUser: 65532, fsGroup: 65532, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: collector
          image: registry.example.com/culprit:0.1.0
          args: [--config=/etc/culprit/diagnoser.yaml, "--config=env:METRICS_CONFIG"]
          envFrom:
            - configMapRef: {name: culprit-env}
          env:
            # The pod's name, like its volume, outlasts the pod. It is the group_instance_id.
            - name: INSTANCE_ID
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
            - {name: DATA_DIR, value: /var/lib/culprit}
          ports:
            - {name: metrics, containerPort: 8888}
          readinessProbe:
            tcpSocket: {port: metrics}
          resources:
            requests: {cpu: "1", memory: 2560Mi}
            limits: {memory: 2560Mi} # a quarter above memory_limiter
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: config, mountPath: /etc/culprit, readOnly: true}
            - {name: data, mountPath: /var/lib/culprit}
      volumes:
        - {name: config, configMap: {name: culprit-config}}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
