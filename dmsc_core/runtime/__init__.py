"""What every network needs: checkpoint folders, weights, batches and the fast path."""
