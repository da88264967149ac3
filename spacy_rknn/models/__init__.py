"""Thinc architectures that wrap the networks and chain them to any tok2vec."""
