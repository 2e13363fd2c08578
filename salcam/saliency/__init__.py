"""The two classical saliency methods, and the initial mask."""
