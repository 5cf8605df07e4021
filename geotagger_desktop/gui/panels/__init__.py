"""The panels of the directory page. Each reads the view models and no other panel."""
