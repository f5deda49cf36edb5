"""Device code and library calls that several suites share."""
