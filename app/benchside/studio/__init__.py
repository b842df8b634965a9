"""The page on which recordings are labelled and corrected, and the edits that it sends."""
