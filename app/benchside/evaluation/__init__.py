"""Runs of models over items, and the leaderboard."""
