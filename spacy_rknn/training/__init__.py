"""What a training config refers to: the corpus reader, callbacks and the schedule."""
