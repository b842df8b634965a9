"""Gemini, through Vertex with a service account or through the Developer API with a key."""
