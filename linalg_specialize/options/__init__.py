"""What the user asked for: the options, the filters on ops, and the profiles that hold defaults."""
