"""Spacewalk-18's three tasks."""
