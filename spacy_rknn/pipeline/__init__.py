"""The trainable pipes: Docs to arrays, arrays to annotations, gold to targets."""
