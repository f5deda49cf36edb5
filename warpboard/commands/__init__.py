"""The command line. Each module's `commands` joins it, and imports what is slow only when called."""
