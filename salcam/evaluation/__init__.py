"""Scoring the stages against true masks."""
