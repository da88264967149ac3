"""PyTorch modules. They know tensors, not spaCy."""
