"""Executes suites: timers, checks, telemetry and process isolation."""
