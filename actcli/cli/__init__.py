"""The command line: options, streams and exit statuses. The commands are in `commands`."""
