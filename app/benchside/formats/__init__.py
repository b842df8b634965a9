"""One module per file format: bytes to plain typed values and back. No database, no HTTP."""
