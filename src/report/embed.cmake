# Puts the style and scripts in FOLDER into its index.html, and writes that to OUTPUT as C.
#
# The scripts are ES modules, so that tools can check them. Here they become one module: each comes
# after those that it imports, and the imports are dropped. So no two may declare one name at the
# top level.
cmake_minimum_required(VERSION 3.16)

set(import "\nimport {[^}]*} from \"([^\"]*)\"")

function(append_script name)
  get_property(appended GLOBAL PROPERTY appended)
  if(name IN_LIST appended)
    return()
  endif()
  set_property(GLOBAL APPEND PROPERTY appended ${name})
  file(READ ${name} text)
  get_filename_component(folder ${name} DIRECTORY)
  string(REGEX MATCHALL "${import}" statements "${text}")
  foreach(statement IN LISTS statements)
    string(REGEX REPLACE "${import}" "\\1" imported "${statement}")
    get_filename_component(imported ${imported} ABSOLUTE BASE_DIR ${folder})
    append_script(${imported})
  endforeach()
  string(REGEX REPLACE "${import};" "" text "${text}")
  set_property(GLOBAL APPEND_STRING PROPERTY all_scripts "${text}\n")
endfunction()

append_script(${FOLDER}/main.js)
get_property(all_scripts GLOBAL PROPERTY all_scripts)

file(READ ${FOLDER}/index.html page)
foreach(sheet frame controls figures timeline sections narrow)
  file(READ ${FOLDER}/style/${sheet}.css text)
  string(APPEND style "${text}")
endforeach()
string(REPLACE "/* STYLE */" "${style}" page "${page}")
string(REPLACE "/* SCRIPTS */" "${all_scripts}" page "${page}")

# Bytes, not a string literal, whose length a compiler may limit.
function(append_array name text)
  file(WRITE ${OUTPUT}.part "${text}")
  file(READ ${OUTPUT}.part bytes HEX)
  file(REMOVE ${OUTPUT}.part)
  string(REGEX REPLACE "(................................)" "\\1\n" bytes "${bytes}")
  string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," bytes "${bytes}")
  file(APPEND ${OUTPUT} "const unsigned char ${name}[] = {\n${bytes}0};\n")
endfunction()

set(marker "/* DATA */")
string(FIND "${page}" "${marker}" head_length)
string(LENGTH "${marker}" marker_length)
math(EXPR tail_start "${head_length} + ${marker_length}")
string(SUBSTRING "${page}" 0 ${head_length} head)
string(SUBSTRING "${page}" ${tail_start} -1 tail)

file(WRITE ${OUTPUT} "#include \"report/assets.h\"\n")
append_array(report_page_head "${head}")
append_array(report_page_tail "${tail}")
