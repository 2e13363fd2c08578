"""The branch that finds people and follows a chosen object: its labels, scenes and training."""
