"""Timings of salcam beside its peers."""
