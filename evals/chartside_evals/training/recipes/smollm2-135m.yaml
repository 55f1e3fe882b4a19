# The embedded model, on a CPU.
format: 1
base_model: HuggingFaceTB/SmolLM2-135M-Instruct
base_revision: 12fd25f77366fa6b3b4b768ec3050bf629380bac
rank: 16
learning_rate: 1.0e-3
batch_size: 32
epochs: 1
minutes: 60
max_tokens: 1024
rl:
  learning_rate: 2.0e-5
  epochs: 1
  minutes: 10
  questions_per_step: 4
  group_size: 6
  batch_size: 24
  episode_steps: 2
  reply_tokens: 64
