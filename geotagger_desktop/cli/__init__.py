"""The command line. Each command is a module that parses arguments, calls the public API and prints the result."""
