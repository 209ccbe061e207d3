# The quick part of `bash build.sh lint`, on the files of a commit. The hooks use the programs that
# it installs, so run it once first.
repos:
  - repo: local
    hooks:
      - id: clang-format
        name: clang-format
        language: system
        entry: clang-format-14 -i
        files: \.(h|cc|cpp|asc)$
      - id: ruff-check
        name: ruff check
        language: system
        entry: bash -c 'source scripts/python_environment.sh && "$PYTHON" -m ruff check --fix "$@"' ruff
        files: \.pyi?$
      - id: ruff-format
        name: ruff format
        language: system
        entry: bash -c 'source scripts/python_environment.sh && "$PYTHON" -m ruff format "$@"' ruff
        files: \.pyi?$
      - id: shellcheck
        name: shellcheck
        language: system
        entry: shellcheck --external-sources
        files: \.sh$|^\.ci/run$
