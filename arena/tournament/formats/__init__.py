"""A format says which boards to play next, and when to stop. docs/architecture.md says how to add one."""
