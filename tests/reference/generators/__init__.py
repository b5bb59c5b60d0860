"""Random inputs for the differential tests and for scripts/campaign. Each is a function of a `random.Random`."""
