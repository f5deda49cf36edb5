"""REST routes under /api/v1. The server mounts each module's `router`."""
