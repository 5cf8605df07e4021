"""The desktop window. It displays a `Workspace` and collects input; every decision about photos is the library's.

`app` starts the `shell`, whose directory page arranges the `panels` and the `map` around the `view_models`. Panels read
the view models and never each other. `controllers` carry out the menu actions and open the `dialogs`. `widgets` are the
shared controls, and `jobs` runs work off the GUI thread.

The garbage collector may run on a job thread, so every `QObject` must have a parent or be deleted explicitly.
"""
