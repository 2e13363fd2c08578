"""Carrying a keyframe's answer to the frames after it."""
