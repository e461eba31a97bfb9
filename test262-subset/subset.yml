# Which tests of https://github.com/tc39/test262 microtick is held to.
commit: be13516f

directories: [annexB, built-ins, language]

excluded-directories: [AbstractModuleSource, Atomics, ShadowRealm, SharedArrayBuffer, Temporal]

excluded-features:
  # Out of scope.
  - Temporal
  - Atomics
  - Atomics.pause
  - Atomics.waitAsync
  - SharedArrayBuffer
  - resizable-arraybuffer
  - cross-realm
  - tail-call-optimization
  - IsHTMLDDA
  - host-gc-required
  - caller
  - legacy-regexp
  # Proposals.
  - ShadowRealm
  - decorators
  - source-phase-imports
  - source-phase-imports-module-source
  - import-defer
  - export-defer
  - import-text
  - import-bytes
  - immutable-arraybuffer
  - await-dictionary
  - nonextensible-applies-to-private
  - error-stack-accessor
  - Iterator.prototype.join
  - iterator-chunking
  - iterator-includes
  - joint-iteration
