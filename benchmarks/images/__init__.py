"""The images, tried as the compose file runs them."""
