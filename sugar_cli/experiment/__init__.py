"""Private. From a spec to tasks to records; search, and selection on validation error."""
