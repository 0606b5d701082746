- id: clonefate
  name: clonefate
  description: Stops a commit whose fix misses a copy of the code. Builds clonefate on first use.
  entry: clonefate check --staged
  language: rust
  pass_filenames: false
  # A test holds these against the extensions in grammars/*/profile.toml.
  files: &source (?i)\.(c|c\+\+|cc|cjs|cpp|cppm|cs|cts|cxx|go|h|h\+\+|hh|hpp|hxx|inl|ipp|ixx|java|js|jsx|mjs|mts|py|pyw|rs|tpp|ts|tsx)$
  stages: [pre-commit]

- id: clonefate-installed
  name: clonefate
  description: The same, with the clonefate that is on the PATH.
  entry: clonefate check --staged
  language: system
  pass_filenames: false
  files: *source
  stages: [pre-commit]
