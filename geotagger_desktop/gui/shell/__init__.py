"""The main window, its menus, and the two pages that it can show."""
