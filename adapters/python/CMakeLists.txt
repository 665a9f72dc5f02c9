# What `etch record --gc` puts on Python's path.
set(folder ${CMAKE_INSTALL_LIBDIR}/etch/python-gc)
configure_file(sitecustomize.py ${PROJECT_BINARY_DIR}/${folder}/sitecustomize.py COPYONLY)

if(ETCH_INSTALL)
  install(FILES sitecustomize.py DESTINATION ${folder})
endif()
