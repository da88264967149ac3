"""The recipe for the bundled event model."""
