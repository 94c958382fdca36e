# CPack runs this on the files that it is about to pack. It lays out a .deb's as Debian does.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()

# Without the first, CPack would go on, and make a package that depends on nothing.
foreach(program dpkg-shlibdeps file)
  find_program(path_of_${program} ${program})
  if(NOT path_of_${program})
    message(FATAL_ERROR "A .deb needs the program ${program}: apt-get install dpkg-dev file")
  endif()
endforeach()

set(share ${CPACK_TEMPORARY_DIRECTORY}/usr/share)
if(EXISTS ${share}/man)
  # Debian's zsh has site-functions only under /usr/local.
  file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
  execute_process(COMMAND gzip -9 --no-name ${share}/man/man1/xpuview.1 COMMAND_ERROR_IS_FATAL ANY)
  file(REMOVE ${share}/man/man1/kubectl-xpuview.1)
  file(CREATE_LINK xpuview.1.gz ${share}/man/man1/kubectl-xpuview.1.gz SYMBOLIC)
endif()
