"""Items and their revisions: generating, checking, reviewing and auditing them."""
