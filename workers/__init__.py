"""The durable side: the database, the queue, re-scoring, and the processes that run them."""
