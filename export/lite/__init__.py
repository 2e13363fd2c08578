"""Training CascadePSP-lite: ``python -m export.lite``."""
