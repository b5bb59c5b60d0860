"""What a release would reject in the user's ops, and what `--retarget` does about it besides the rules."""
