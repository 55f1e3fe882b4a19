"""Training examples and fine-tuning."""
