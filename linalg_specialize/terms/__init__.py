"""What a value is, as a term in a normal form, so that equal terms mean equal values."""
