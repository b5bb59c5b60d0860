"""The known ops. Each has one definition: how it is read, what MLIR demands of it, what it means, how it is written.

A new op takes a subclass of `Step` in one of these files, and a rule in `grammar/` for its custom form.
"""
