# Run by `cmake --install` for a wheel, which can hold neither links nor empty folders.
set(root "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}")

# It would be one more copy of every library.
file(REMOVE "${root}/${foothill_processor}-linux/lib64")

file(GLOB_RECURSE paths LIST_DIRECTORIES true "${root}/*")
foreach(path IN LISTS paths)
  if(IS_SYMLINK "${path}" AND IS_DIRECTORY "${path}")
    file(REAL_PATH "${path}" target)
    file(REMOVE "${path}")
    file(COPY "${target}/" DESTINATION "${path}")
  endif()
endforeach()
# The wheel's builder copies the files that links name.
file(TOUCH "${root}/opp/vendors/.keep")
