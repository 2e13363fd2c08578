"""All that needs torch: the official CascadePSP to ONNX, and training the compact network."""
