"""What `crowd` and `soak` share: a deployment in real processes, and clients who know the right answers."""
