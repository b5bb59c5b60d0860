"""The passes, and the pipeline that orders them."""
