"""The dialogs for exports, collections and private zones."""
