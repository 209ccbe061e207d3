# Run by CPack on the staged files. The Debian package's SDK is in /opt/foothill, and these put its
# command on the PATH and its Python package where Debian's Python looks.
if(CPACK_GENERATOR STREQUAL "DEB")
  set(root ${CPACK_TEMPORARY_DIRECTORY})
  file(MAKE_DIRECTORY ${root}/usr/bin ${root}/usr/lib/python3/dist-packages)
  file(CREATE_LINK ../../opt/foothill/bin/foothill ${root}/usr/bin/foothill SYMBOLIC)
  if(EXISTS ${root}/opt/foothill/python)
    file(WRITE ${root}/usr/lib/python3/dist-packages/foothill.pth "../../../../opt/foothill/python\n")
  endif()
endif()
