# Each name of a file follows --, so that none is taken for a flag.
- id: darn-tidy
  name: darn tidy
  description: Fail if imports, indentation or delimiters need mending. Builds darn, which needs a C compiler.
  language: golang
  entry: darn tidy
  args: [--check, --]
  files: &sources \.(c|h|cc|cpp|cxx|hh|hpp|hxx|go|java|[cm]?[jt]s|[jt]sx|php|py|rb)$
  types: [text]

- id: darn-tidy-system
  name: darn tidy
  description: The same, with the darn on your PATH.
  language: system
  entry: darn tidy
  args: [--check, --]
  files: *sources
  types: [text]
