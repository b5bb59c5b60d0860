"""What the rules build their replacements with. Nothing here is trusted."""
