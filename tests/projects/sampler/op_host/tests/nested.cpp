#error Nested tests must not be compiled.
