#error The kernel must get its own header of this name.
