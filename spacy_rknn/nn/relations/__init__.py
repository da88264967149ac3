"""The relation network. Shapes: B windows, W words, S sentences, M mentions, N entities."""
