"""The `event_pronoun_coref` component."""
