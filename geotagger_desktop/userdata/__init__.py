"""The user store: the user's data that no sidecar can hold. `database` opens it, and other modules access tables."""
