"""Spans that a model or a file proposes, which are kept apart until a person takes one."""
