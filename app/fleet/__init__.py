"""Workers, and the queue from which they take jobs."""
