# Compiles the materials with matc, and sets material_table to a source file that embeds them.

find_program(MATC matc REQUIRED)
set(material_dir ${CMAKE_CURRENT_BINARY_DIR}/materials)
set(material_arrays "")
set(material_entries "")
set(material_blobs "")

macro(scenecast_material name template)
  configure_file(materials/${template} ${material_dir}/${name}.mat @ONLY)
  add_custom_command(OUTPUT ${material_dir}/${name}.inc
    COMMAND ${MATC} --api opengl --platform desktop --output-format header
            --output ${material_dir}/${name}.inc ${material_dir}/${name}.mat
    DEPENDS ${material_dir}/${name}.mat)
  list(APPEND material_blobs ${material_dir}/${name}.inc)
  string(APPEND material_arrays "const unsigned char ${name}[] = {\n#include \"${name}.inc\"\n};\n")
  string(APPEND material_entries "    {\"${name}\", ${name}},\n")
endmacro()

# A software rasteriser pays for every sampler, so plain surfaces get shaders without any.
foreach(SHADING lit unlit)
  foreach(BLENDING opaque masked fade)
    foreach(TEXTURED 0 1)
      scenecast_material(${SHADING}_${BLENDING}_${TEXTURED} surface.mat.in)
    endforeach()
  endforeach()
endforeach()
scenecast_material(identity identity.mat.in)

set(material_table ${material_dir}/material_table.cc)
configure_file(materials/material_table.cc.in ${material_table} @ONLY)
set_source_files_properties(${material_table} PROPERTIES OBJECT_DEPENDS "${material_blobs}")
