# An 8B that trains on a CPU in int8, or on one GPU in bf16. Its adapter is 25 MB.
# The `rl` section has not been run at this size: its values are starting points.
format: 1
base_model: ibm-granite/granite-3.3-8b-instruct
base_revision: 51dd4bc2ade4059a6bd87649d68aa11e4fb2529b
int8_on_cpu: true
rank: 8
upper_layers: 20
learning_rate: 6.0e-4
batch_size: 8
epochs: 1
max_tokens: 768 # on a CPU, each takes about 7 MB
rl:
  learning_rate: 1.0e-5
  epochs: 1
  questions_per_step: 32
  group_size: 8
  batch_size: 4
  reply_tokens: 256
