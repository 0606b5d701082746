- id: clonefate
  name: clonefate
  description: Stops a commit whose fix misses a copy of the code.
  entry: clonefate check --staged
  language: rust
  pass_filenames: false
  types_or: [c, c++, java, c#, go, rust, python, javascript, jsx, ts, tsx]
  stages: [pre-commit]
