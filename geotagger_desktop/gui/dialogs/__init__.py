"""The window's dialogs. Each opens without blocking, and applies its own result."""
