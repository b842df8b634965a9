"""How far annotators' layers agree, and settling where they do not."""
