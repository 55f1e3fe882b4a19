# docs/install.md explains these values, and ci/ has three complete examples.
# A value that is missing or unsafe fails the render, with a message that says how to fix it.

images:
  # Required. The registry that all the images were copied to, such as registry.example.org/clinical.
  registry: ""
  # The names of image pull Secrets.
  pullSecrets: []
  # A digest (sha256:...) pins an image. An empty tag is the chart's appVersion.
  service: {repository: chartside, tag: "", digest: ""}
  sandbox: {repository: chartside-sandbox, tag: "", digest: ""}
  training: {repository: chartside-train, tag: "", digest: ""}
  vllm: {repository: vllm/vllm-openai, tag: v0.35.0, digest: ""}
  # Redis is under your choice of AGPLv3, RSALv2 and SSPLv1. docs/operations.md says how to use Valkey instead.
  redis: {repository: library/redis, tag: 8.8.4-trixie, digest: ""}

# Any variable of docs/settings.md, as a value, a list, or a key of an existing Secret or ConfigMap, which
# arrives as a file. CHARTSIDE_FHIR is required, and so are API keys or an issuer.
#   CHARTSIDE_FHIR: https://fhir.example.org/r4
#   CHARTSIDE_FHIR_TOKEN: {secret: hospital, key: fhir-token}
#   CHARTSIDE_ALL_PATIENT_KEYS: {secret: hospital, key: key-digests}
#   CHARTSIDE_CA_FILES: {configMap: hospital-ca, key: ca.crt}
# With CHARTSIDE_STORE_URL or CHARTSIDE_CACHE_URL, the chart runs no Redis for that role.
settings: {}

# The chart makes its passwords and keys once, in a Secret that no upgrade, rollback or uninstall touches.
# Name your own where the chart is rendered away from the cluster, as Argo CD does.
existingSecret: ""

model:
  # vllm: on this cluster's GPUs. external: the server at `url`. embedded: the small model, on a CPU.
  runtime: vllm
  url: ""
  # Its name on the server. With vllm, the last part is also its folder on the models volume, and empty is
  # ibm-granite/granite-3.3-8b-instruct. An upgrade that would put that in another model's place stops.
  name: ""
  # A folder under adapters/ on the models volume. An external server must have loaded it under that name.
  adapter: ""
  # With that Granite, the images' own adapter serves when `adapter` is empty, and training starts from it.
  # vLLM then restarts when the service's image changes. false is the stock model.
  shippedAdapter: true

# A second service, which no clinician reaches, to certify a change before it serves. Give what differs:
# `adapter`, `image` (a `tag` or `digest`) or `settings`.
candidate: {}

tls:
  # The sandbox, vLLM and Redis each take a Secret with tls.crt, tls.key and ca.crt.
  existingSecrets: {sandbox: "", vllm: "", redis: ""}
  # cert-manager issues the certificates that are not named above.
  certManager:
    enabled: false
    # Such as {kind: ClusterIssuer, name: internal}. If empty, the release gets its own authority.
    issuerRef: {}
  # Accept http:// addresses in `settings` and `model.url`, such as when a service mesh encrypts.
  allowPlainHttp: false

# All other traffic to and from the release's pods is denied.
networkPolicy:
  # Required. Egress rules to the FHIR server, and to any identity provider, model, Redis or audit server.
  egress: []
  # The peers that may call the API, such as the ingress controller's namespace.
  callers: []
  # The peers that may scrape it.
  monitoring: []
  dns:
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: kube-system}

ingress:
  # If empty, there is no Ingress.
  host: ""
  tlsSecret: ""
  className: ""
  annotations: {}
  # The controller's address ranges. Their X-Forwarded-For is trusted, for the audit trail.
  proxies: []

# Pods on several nodes read these two at once. A claim that the chart makes outlives the release.
volumes:
  models: {existingClaim: "", storageClass: "", accessMode: ReadWriteMany, size: 40Gi}
  benchmark: {existingClaim: "", storageClass: "", accessMode: ReadWriteMany, size: 1Gi}
  # Runs a pod that can write to both, to copy files in.
  loader: false

api:
  replicas: 2
  autoscaling:
    # Between `replicas` and `maxReplicas`.
    enabled: false
    maxReplicas: 4
    cpuPercent: 70
  resources:
    requests: {cpu: "1", memory: 2Gi}
    limits: {memory: 4Gi}

# The candidate gets the same resources.
worker:
  resources:
    requests: {cpu: 500m, memory: 2Gi}
    limits: {memory: 4Gi}

benchmark:
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 1Gi}

certification:
  schedule: "0 2 * * *"
  timeZone: Etc/UTC
  # test or valid.
  split: test

test:
  # A key that may ask, as {secret: NAME, key: KEY}. With it, `helm test` asks the API one of
  # CHARTSIDE_SENTINELS. Without it, the worker asks about synthetic patients.
  apiKey: {}

sandbox:
  runtimeClassName: gvisor
  replicas: 3
  # Concurrent workers in each pod: one for each question, and four that each API or worker pod keeps warm.
  capacity: 64
  resources:
    requests: {cpu: 500m, memory: 512Mi}
    limits: {memory: 4Gi}
  nodeSelector: {}
  tolerations: []

vllm:
  replicas: 1
  # For each replica, in tensor parallel.
  gpus: 1
  gpuMemoryUtilization: 0.95
  # In tokens. auto is 24576 for Qwen3 and Granite, and for another model the longest that fits.
  maxModelLen: auto
  prefixCaching: true
  # auto is qwen3 for Qwen3, and none for another model. Empty is none.
  reasoningParser: auto
  # These come last, and so replace the chart's, such as --tool-call-parser=llama3_json.
  extraArgs: []
  # Put the weights' SHA-256 in the certificate. Each API and worker pod then reads them as it starts.
  fingerprintWeights: true
  startupMinutes: 30
  runtimeClassName: ""
  resources:
    requests: {cpu: "4", memory: 24Gi}
    limits: {memory: 48Gi}
  nodeSelector: {}
  tolerations:
    - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}

# Redis. The store accepts writes up to half its memory limit. The cache fills three quarters of its limit.
store:
  storageClass: ""
  size: 10Gi
  resources:
    requests: {cpu: 100m, memory: 1Gi}
    limits: {memory: 4Gi}
cache:
  resources:
    requests: {cpu: 100m, memory: 1Gi}
    limits: {memory: 2Gi}

training:
  # A name starts a Job, which leaves a calibrated adapter of that name on the models volume. Unless the
  # model is embedded, it needs one more GPU, and is scheduled like vLLM.
  adapter: ""
  examples: 20000
  resources:
    requests: {cpu: "2", memory: 8Gi}
    limits: {memory: 48Gi}

monitoring:
  # A ServiceMonitor and a PrometheusRule, for the Prometheus Operator.
  prometheus: false
  # A ConfigMap, for Grafana's sidecar.
  dashboard: false
  # Labels for those three resources.
  labels: {}

# These apply to every pod. The sandbox and vLLM add their own to them.
nodeSelector: {}
tolerations: []
podLabels: {}
podAnnotations: {}
