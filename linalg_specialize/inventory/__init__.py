"""What a text asks of a back end: its kernels, how often each runs, and how much work each is."""
