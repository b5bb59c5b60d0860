"""Every named and category op as data, and what each LLVM release accepts."""
