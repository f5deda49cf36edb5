"""What is made from the graph suite's results: plans, segment YAML and Graph500's output block."""
