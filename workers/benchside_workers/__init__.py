"""Everything slow: media, speech and models. Imports `benchside`; never the reverse."""
