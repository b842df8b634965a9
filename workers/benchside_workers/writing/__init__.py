"""Writing items: the question, the candidates for its distractors, and keeping the result."""
