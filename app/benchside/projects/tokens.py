from hashlib import sha256


def digest(secret: str) -> str:
    """Only digests are stored, so a copy of the database signs nobody in."""
    return sha256(secret.encode()).hexdigest()
