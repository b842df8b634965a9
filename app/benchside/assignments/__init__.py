"""Who labels which recording, and in which layer."""
