"""A model's program: what it may call in the sandbox, and how the host serves and checks it."""
