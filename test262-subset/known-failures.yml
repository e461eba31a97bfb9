# The tests of the subset that fail, grouped by cause. Each entry has a `reason`, and `tests`: a
# list of paths below test262's `test/` folder.
- reason: They need a second realm, but lack the `cross-realm` feature that would leave them out.
  tests:
    - built-ins/TypedArrayConstructors/internals/DefineOwnProperty/BigInt/detached-buffer-throws-realm.js
    - built-ins/TypedArrayConstructors/internals/DefineOwnProperty/detached-buffer-throws-realm.js
- reason: A strict assignment looks for its global after the right side has run, as in V8.
  tests:
    - language/identifier-resolution/assign-to-global-undefined.js
