# With no GPU: the small model answers inside the service, and vLLM does not start.
services:
  service:
    environment:
      CHARTSIDE_MODEL_URL: ""
      CHARTSIDE_MODEL: ""
      CHARTSIDE_ADAPTER: ${ADAPTER:+/models/adapters/${ADAPTER}}
      CHARTSIDE_MODEL_API_KEY_FILE: ""
      CHARTSIDE_SERVED_WEIGHTS: ""
    depends_on:
      vllm: {condition: service_healthy, required: false}
  adapters:
    profiles: [gpu]
  vllm:
    profiles: [gpu]
