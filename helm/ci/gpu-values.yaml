# Granite on this cluster's GPUs, with certificates from cert-manager and sign-on through the hospital's issuer.
images:
  registry: registry.example.org/clinical
  pullSecrets: [registry]

settings:
  CHARTSIDE_FHIR: https://fhir.example.org/r4
  CHARTSIDE_FHIR_CLIENT_ID: chartside
  CHARTSIDE_FHIR_PRIVATE_KEY: {secret: hospital, key: fhir-key.pem}
  CHARTSIDE_OIDC_ISSUER: https://login.example.org
  CHARTSIDE_OIDC_AUDIENCE: https://fhir.example.org/r4
  CHARTSIDE_CA_FILES: {configMap: site, key: ca.crt}
  CHARTSIDE_PROFILE: {configMap: site, key: site.yaml}
  CHARTSIDE_SENTINELS: {secret: hospital, key: sentinels.csv}
  CHARTSIDE_UNCERTIFIED: refuse

# One adapter serves, the next is being certified, and a third is being trained.
model:
  adapter: march
candidate:
  adapter: june
training:
  adapter: september

vllm:
  gpus: 2

api:
  autoscaling: {enabled: true}

tls:
  certManager: {enabled: true}

ingress:
  host: chartside.example.org
  tlsSecret: chartside-example-org
  proxies: [10.244.0.0/16]

networkPolicy:
  egress:
    - to: [{ipBlock: {cidr: 192.0.2.0/28}}]
      ports: [{port: 443}]
  callers:
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: ingress}
  monitoring:
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: monitoring}

monitoring:
  prometheus: true
  dashboard: true
  labels: {release: prometheus}
