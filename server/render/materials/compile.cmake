# Compiles the materials with matc, and sets material_table to a source file that embeds them.

find_program(MATC matc REQUIRED)
set(material_dir ${CMAKE_CURRENT_BINARY_DIR}/materials)
set(material_arrays "")
set(material_entries "")
set(material_blobs "")

# A template takes in tables.glsl as @tables@, and so on. Those may use its settings too.
set(snippets parameters.txt tables.glsl pull.glsl fog.glsl shade.glsl box_vertex.glsl
             box_fragment.glsl maps.txt deform.glsl mapping.glsl coats.glsl grain.glsl)
foreach(snippet IN LISTS snippets)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS materials/${snippet})
endforeach()

macro(scenecast_material name template)
  foreach(snippet IN LISTS snippets)
    get_filename_component(variable ${snippet} NAME_WE)
    file(READ materials/${snippet} text)
    string(CONFIGURE "${text}" ${variable} @ONLY)
  endforeach()
  configure_file(materials/${template} ${material_dir}/${name}.mat @ONLY)
  add_custom_command(OUTPUT ${material_dir}/${name}.inc
    COMMAND ${MATC} --api opengl --platform desktop --output-format header
            --output ${material_dir}/${name}.inc ${material_dir}/${name}.mat
    DEPENDS ${material_dir}/${name}.mat)
  list(APPEND material_blobs ${material_dir}/${name}.inc)
  string(APPEND material_arrays "const unsigned char ${name}[] = {\n#include \"${name}.inc\"\n};\n")
  string(APPEND material_entries "    {\"${name}\", ${name}},\n")
endmacro()

# A software rasteriser pays for every sampler and for both sides of every branch. So textures and
# fog are compiled in only where they are used. painter.cc picks among these names.
foreach(TEXTURED 0 1)
  foreach(BLENDING opaque masked transparent multiply)
    foreach(SHADING lit unlit)
      foreach(FOG 0 1)
        set(variant ${SHADING}_${BLENDING}_${TEXTURED}_${FOG})
        scenecast_material(surface_${variant} surface.mat.in)
        if(BLENDING MATCHES "transparent|multiply")
          scenecast_material(decal_${variant} decal.mat.in)
        endif()
      endforeach()
      # The rich ones are dear anyway, so they always have fog. An unlit one needs its coats only to
      # filter what it transmits.
      set(FOG 1)
      foreach(COATED 0 1)
        if(NOT COATED OR SHADING STREQUAL lit OR BLENDING STREQUAL multiply)
          scenecast_material(rich_${SHADING}_${BLENDING}_${TEXTURED}_${COATED} rich.mat.in)
        endif()
      endforeach()
    endforeach()
    foreach(RICH 0 1)
      if(NOT BLENDING STREQUAL multiply)
        scenecast_material(identity_${BLENDING}_${TEXTURED}_${RICH} identity.mat.in)
      endif()
    endforeach()
  endforeach()
endforeach()
foreach(DRAPED 0 1)
  foreach(FOG 0 1)
    scenecast_material(shadow_${DRAPED}_${FOG} shadow.mat.in)
  endforeach()
endforeach()
# It samples its one texture by itself.
set(TEXTURED 0)
foreach(SHADING lit unlit)
  foreach(SOFT 0 1)
    foreach(FOG 0 1)
      scenecast_material(particle_${SHADING}_${SOFT}_${FOG} particle.mat.in)
    endforeach()
  endforeach()
endforeach()
scenecast_material(clear_depth clear_depth.mat.in)

set(material_table ${material_dir}/material_table.cc)
configure_file(materials/material_table.cc.in ${material_table} @ONLY)
set_source_files_properties(${material_table} PROPERTIES OBJECT_DEPENDS "${material_blobs}")
