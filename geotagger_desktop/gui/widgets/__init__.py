"""Controls, icons and the theme, shared by all panels and dialogs."""
