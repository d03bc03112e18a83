"""Records Python agent frameworks against a scripted model."""
