"""Fetching published models, and converting them for CTranslate2 without torch."""
