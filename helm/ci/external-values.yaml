# The hospital's own model server and Redis, with no Secret or claim created by the chart.
images:
  registry: registry.example.org/clinical

existingSecret: our-chartside-keys

settings:
  CHARTSIDE_FHIR: https://fhir.example.org/r4
  CHARTSIDE_FHIR_TOKEN: {secret: hospital, key: fhir-token}
  CHARTSIDE_ALL_PATIENT_KEYS: {secret: hospital, key: key-digests}
  CHARTSIDE_MODEL_API_KEY: {secret: hospital, key: model-key}
  CHARTSIDE_STORE_URL: {secret: hospital, key: store-url}
  CHARTSIDE_CACHE_URL: {secret: hospital, key: cache-url}
  CHARTSIDE_CA_FILES: {configMap: site, key: ca.crt}

model:
  runtime: external
  url: https://models.example.org/v1
  name: Qwen/Qwen3-8B

tls:
  existingSecrets: {sandbox: sandbox-tls}

volumes:
  benchmark: {existingClaim: agentbench}

networkPolicy:
  egress:
    - to: [{ipBlock: {cidr: 192.0.2.0/28}}]
      ports: [{port: 443}, {port: 6379}]
  callers:
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: ehr}
