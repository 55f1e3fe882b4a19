# Chartside on one GPU workstation. Run ./init first: see docs/install.md.
name: chartside

# ./init names Granite and the shipped adapter in a new .env. One from 0.1.0 names no model, and keeps Qwen3-8B.
# ADAPTER takes the place of SHIPPED_ADAPTER.

x-confined: &confined
  user: "10001:10001"
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  logging: {driver: local} # this driver rotates its logs

x-redis: &redis
  <<: *confined
  image: ${REDIS_IMAGE:-redis:8.8.4-trixie}
  user: "999:999"
  entrypoint: [redis-server, /run/secrets/password]
  networks: [redis]
  healthcheck:
    test: REDISCLI_AUTH=$$(cut -d' ' -f2 /run/secrets/password) redis-cli -e ping
    interval: 5s
    start_period: 10m

services:
  service:
    <<: *confined
    image: chartside:0.1.0
    pull_policy: never # `make images` builds it, and the name on Docker Hub is not ours
    env_file: .env
    environment:
      CHARTSIDE_MODEL_URL: http://vllm:8000/v1
      CHARTSIDE_MODEL: ${ADAPTER:-${SHIPPED_ADAPTER:-${MODEL:-Qwen/Qwen3-8B}}}
      CHARTSIDE_ADAPTER: ${ADAPTER:+/models/adapters/}${ADAPTER:-${SHIPPED_ADAPTER:+/opt/chartside/adapters/${SHIPPED_ADAPTER}}}
      CHARTSIDE_SERVED_WEIGHTS: /models/${WEIGHTS:-Qwen3-8B}
      CHARTSIDE_MODEL_API_KEY_FILE: /run/secrets/model-key
      CHARTSIDE_SANDBOX_URL: tcp://sandbox:8070
      CHARTSIDE_SANDBOX_TOKEN_FILE: /run/secrets/sandbox-token
      CHARTSIDE_STORE_URL_FILE: /run/secrets/store-url
      CHARTSIDE_CACHE_URL_FILE: /run/secrets/cache-url
      CHARTSIDE_STORE_KEYS_FILE: /run/secrets/store-keys
      CHARTSIDE_ALL_PATIENT_KEYS_FILE: /run/secrets/api-key.sha256
      CHARTSIDE_CERTIFIER_KEYS_FILE: /run/secrets/certifier-key.sha256
    secrets: [model-key, sandbox-token, store-url, cache-url, store-keys, api-key.sha256, certifier-key.sha256]
    ports: ["127.0.0.1:${PORT:-8000}:8000"]
    networks: [default, model, sandbox, redis]
    tmpfs: [/tmp]
    volumes:
      - home:/home/chartside
      - ./private/site:/site:ro
      - &models ${MODELS:-./private/models}:/models:ro
    depends_on:
      sandbox: {condition: service_healthy}
      store: {condition: service_healthy}
      cache: {condition: service_healthy}
      vllm: {condition: service_healthy}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      start_period: 15m # it reads the weights before it serves
    stop_grace_period: 135s

  # docker compose run --rm certify
  certify:
    <<: *confined
    profiles: [certify]
    image: chartside:0.1.0
    pull_policy: never
    entrypoint: [chartside, certify, "--url=http://service:8000"]
    environment:
      CHARTSIDE_API_KEY_FILE: /run/secrets/certifier-key
    secrets: [certifier-key]
    restart: "no"

  sandbox:
    <<: *confined
    image: chartside-sandbox:0.1.0
    pull_policy: never
    runtime: runsc
    command: [--host=0.0.0.0, --token-file=/run/secrets/sandbox-token, --probe-port=8071]
    secrets: [sandbox-token]
    networks: [sandbox]
    tmpfs: ["/tmp:size=1m"]
    mem_limit: 4g
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8071/readyz')"]
      interval: 10s
      start_period: 2m
    stop_grace_period: 135s

  # vLLM's image is not ours, so the shipped adapter is copied from the service's.
  adapters:
    <<: *confined
    image: chartside:0.1.0
    pull_policy: never
    entrypoint: [cp, -RT, /opt/chartside/adapters, /home/chartside]
    network_mode: none
    volumes: ["shipped:/home/chartside"] # a new volume takes this folder's owner
    restart: "no"

  # A test checks that the flags and variables match those of `chartside model serve`.
  vllm:
    <<: *confined
    image: ${VLLM_IMAGE:-vllm/vllm-openai:v0.35.0}
    user: "10001:0" # the image's own folders belong to that group
    # The window and parsers follow the model's name, and go first so that VLLM_FLAGS can replace them.
    # vLLM can't read its key from a file.
    entrypoint:
      - sh
      - -c
      - |
        weights=$$1 name=$${2##*[=/]}
        shift
        if echo "$$name" | grep -Eixq 'qwen3-[0-9.]+b(-a[0-9]+b)?(-fp8|-awq|-gptq-int[0-9])?'; then
          set -- --max-model-len=24576 --tool-call-parser=hermes --reasoning-parser=qwen3 "$$@"
        elif echo "$$name" | grep -Eixq 'granite-3\.[1-3]-[0-9]+b-instruct(-fp8)?'; then
          set -- --max-model-len=24576 --tool-call-parser=granite "$$@"
        else
          set -- --max-model-len=-1 --tool-call-parser=hermes "$$@"
        fi
        VLLM_API_KEY=$$(cat /run/secrets/model-key) exec vllm serve "$$weights" "$$@"
      - sh
    command: >-
      /models/${WEIGHTS:-Qwen3-8B}
      --served-model-name=${MODEL:-Qwen/Qwen3-8B}
      --host=0.0.0.0
      --port=8000
      --tensor-parallel-size=${GPUS:-1}
      --gpu-memory-utilization=0.95
      --max-num-seqs=64
      --enable-prefix-caching
      --generation-config=vllm
      --no-enable-log-requests
      --disable-uvicorn-access-log
      --disable-fastapi-docs
      --enable-auto-tool-choice
      ${ADAPTER:+--enable-lora --max-lora-rank=16 --max-loras=1 --lora-modules ${ADAPTER}=/models/adapters/}${ADAPTER:-${SHIPPED_ADAPTER:+--enable-lora
      --max-lora-rank=16 --max-loras=1 --lora-modules ${SHIPPED_ADAPTER}=/shipped/${SHIPPED_ADAPTER}}}
      ${VLLM_FLAGS:-}
    environment:
      VLLM_NO_USAGE_STATS: "1"
      DO_NOT_TRACK: "1"
      VLLM_HOST_IP: 127.0.0.1
      GLOO_SOCKET_IFNAME: lo
      HF_HUB_OFFLINE: "1"
      # The image has no name for this user.
      HOME: /home/vllm
      USER: vllm
    secrets: [model-key]
    networks: [model]
    # vLLM compiles kernels into these, and loads them from there.
    tmpfs: ["/home/vllm:exec,uid=10001", "/tmp:exec"]
    shm_size: 8g
    volumes: [*models, "shipped:/shipped:ro"]
    depends_on:
      adapters: {condition: service_completed_successfully, restart: true} # a new image may have a new one
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: all, capabilities: [gpu]}]
    healthcheck:
      test: [CMD, python3, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/health')"]
      interval: 10s
      start_period: 30m

  # An audit event is on disk before its answer leaves. With no snapshot in the log, an older Redis can read it.
  store:
    <<: *redis
    command: --dir /data --save "" --appendonly yes --appendfsync always --aof-use-rdb-preamble no
      --maxmemory 2gb --maxmemory-policy noeviction
    secrets: [{source: store-password, target: password}]
    volumes: ["store:/data"]

  cache:
    <<: *redis
    command: --save "" --appendonly no --maxmemory 1gb --maxmemory-policy allkeys-lru
    secrets: [{source: cache-password, target: password}]
    tmpfs: [/data]

  # A FHIR server to try Chartside on. It needs no credentials, and loses its patients when it stops.
  hapi:
    <<: *confined
    profiles: [hapi]
    image: hapiproject/hapi:v8.12.0-2
    user: "65532:65532"
    environment:
      HAPI_FHIR_CLIENT_ID_STRATEGY: ANY
      HAPI_FHIR_ENFORCE_REFERENTIAL_INTEGRITY_ON_WRITE: "false" # so that files load in any order
    ports: ["127.0.0.1:8080:8080"]
    tmpfs: [/tmp, "/app/target:uid=65532"]

# Only the default network reaches outside. The others can't even reach the workstation.
networks:
  model: &closed
    internal: true
    driver_opts: {com.docker.network.bridge.inhibit_ipv4: "true"}
  sandbox: *closed
  redis: *closed

volumes:
  home:
  shipped:
  store:

secrets:
  api-key.sha256: {file: ./private/api-key.sha256}
  cache-password: {file: ./private/cache-password}
  cache-url: {file: ./private/cache-url}
  certifier-key: {file: ./private/certifier-key}
  certifier-key.sha256: {file: ./private/certifier-key.sha256}
  model-key: {file: ./private/model-key}
  sandbox-token: {file: ./private/sandbox-token}
  store-keys: {file: ./private/store-keys}
  store-password: {file: ./private/store-password}
  store-url: {file: ./private/store-url}
