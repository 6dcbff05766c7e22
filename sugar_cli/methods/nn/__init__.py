"""What the neural methods share: networks, optimisers, batches and training loops."""
