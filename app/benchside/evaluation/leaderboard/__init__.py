"""Runs side by side: scores, intervals, and the answers behind them."""
