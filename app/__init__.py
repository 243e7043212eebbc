"""The command line, terminal play and the browser page."""
