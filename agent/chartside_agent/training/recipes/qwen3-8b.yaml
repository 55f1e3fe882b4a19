# The production model, on one GPU with bf16. This recipe has not been run: its values are starting points.
base_model: Qwen/Qwen3-8B
rank: 16
learning_rate: 2.0e-4
batch_size: 16
epochs: 2
max_tokens: 4096
activation_checkpointing: true
