"""The server: storage, REST routes and pages."""
