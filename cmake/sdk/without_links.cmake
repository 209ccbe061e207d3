# Run by `cmake --install` for a wheel, which can hold neither links nor empty folders.
set(root "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}")

# It would be one more copy of every library, so linker scripts stand in for those.
set(folder "${root}/${foothill_processor}-linux/lib64")
file(REMOVE "${folder}")
file(GLOB libraries RELATIVE "${root}/lib64" "${root}/lib64/*.so" "${root}/lib64/*.a")
foreach(library IN LISTS libraries)
  cmake_path(REPLACE_EXTENSION library .a OUTPUT_VARIABLE script)
  file(WRITE "${folder}/${script}" "INPUT(../../lib64/${library})\n")
endforeach()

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
