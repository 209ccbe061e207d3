# What `foothill new-op` copies. It drops each name's .in, and fills in @Type@, @name@ and @NAME@.
install(DIRECTORY templates DESTINATION share/foothill)
