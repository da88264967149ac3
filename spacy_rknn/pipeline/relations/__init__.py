"""The `rknn_relations` component."""
