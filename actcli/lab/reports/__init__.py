"""The report and picture of each experiment."""
