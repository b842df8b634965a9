"""Finding scenes: from a vision model's replies, or from changes in the picture and signs in speech."""
