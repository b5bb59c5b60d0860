- id: linalg-specialize
  name: linalg-specialize
  description: Rewrite linalg ops in place. Options such as --retarget and --target go in `args`.
  entry: linalg-specialize --in-place
  language: python
  files: \.mlir$
  require_serial: true
- id: linalg-specialize-check
  name: linalg-specialize --check
  description: Fail, with a diff, if any linalg op would be rewritten. Changes no file.
  entry: linalg-specialize --check --diff
  language: python
  files: \.mlir$
  require_serial: true
