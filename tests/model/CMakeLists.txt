# The model is the same on every platform, so only a whole native build checks it.
if(ETCH_BUILD_TOOLS)
  etch_add_python_test(chunks_model_test.py)
endif()
