"""What the pages show, as plain data that the API also returns."""
