"""Page routes. The server mounts each module's `router`."""
