"""Prompt templates, and what each request to a model is made of."""
