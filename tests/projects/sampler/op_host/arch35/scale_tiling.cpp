#error This is for another chip, and must not be compiled.
