"""The models that write programs: any OpenAI-compatible server, or the embedded CPU runtime."""
