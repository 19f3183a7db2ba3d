# Compiles the materials with matc, and sets material_table to a source file that embeds them.

find_program(MATC matc REQUIRED)
set(material_dir ${CMAKE_CURRENT_BINARY_DIR}/materials)
set(material_arrays "")
set(material_entries "")
set(material_blobs "")

# A template takes in tables.glsl as @tables@, and so on. Those may use its settings, and the snippets
# before them.
set(snippets parameters.txt maps.txt screen.txt screen_vertex.glsl color.glsl upright.glsl tables.glsl
             pull.glsl features.glsl tone_map.glsl fog.glsl froxels.glsl lit_fog.glsl shadows.glsl smoke.glsl
             light_profile.glsl rectangle_light.glsl
             lighting.glsl reflectance.glsl surroundings.glsl refraction.glsl shade.glsl box_vertex.glsl
             box_fragment.glsl depth_buffer.glsl deform.glsl decal_vertex.glsl decal_surface.glsl mapping.glsl
             coats.glsl grain.glsl clock.glsl hooks.glsl near_vertex.glsl far_vertex.glsl froxel_pass.txt
             froxel_vertex.glsl froxel_fragment.glsl)
foreach(snippet IN LISTS snippets)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS materials/snippets/${snippet})
endforeach()

# With TAILORED, it keeps its text, for shader_package.cc to change. lighting.glsl takes the place of
# Filament's directional light and shadows.
macro(scenecast_material name template)
  set(VARIANTS [["skinning", "vsm", "fog", "directionalLighting", "shadowReceiver"]])
  set(flags "")
  # Filament's masked materials write no alpha. So cutouts are opaque ones that discard for themselves.
  string(COMPARE EQUAL "${BLENDING}" masked MASKED)
  string(REPLACE masked opaque FILAMENT_BLENDING "${BLENDING}")
  if(TAILORED)
    set(flags --optimize-none)
  endif()
  foreach(snippet IN LISTS snippets)
    get_filename_component(variable ${snippet} NAME_WE)
    file(READ materials/snippets/${snippet} text)
    string(CONFIGURE "${text}" ${variable} @ONLY)
  endforeach()
  configure_file(materials/${template} ${material_dir}/${name}.mat @ONLY)
  # It warns of the samplers that engine.cc explains, so only a failure is shown.
  add_custom_command(OUTPUT ${material_dir}/${name}.inc
    COMMAND sh -c "said=$(\"$@\" 2>&1) || (echo \"$said\" && false)" sh
            ${MATC} --api opengl --platform desktop --output-format header ${flags}
            --output ${material_dir}/${name}.inc ${material_dir}/${name}.mat
    DEPENDS ${material_dir}/${name}.mat VERBATIM)
  list(APPEND material_blobs ${material_dir}/${name}.inc)
  string(APPEND material_arrays "const unsigned char ${name}[] = {\n#include \"${name}.inc\"\n};\n")
  string(APPEND material_entries "    {\"${name}\", ${name}, ${TAILORED} == 1},\n")
endmacro()

set(TAILORED 0)
set(HOOKED 0)
set(IDENTITY 0)
set(COATED 0)
set(STUCK 0)
foreach(TEXTURED 0 1)
  foreach(BLENDING opaque masked transparent)
    foreach(RICH 0 1)
      scenecast_material(identity_${BLENDING}_${TEXTURED}_${RICH} identity.mat.in)
    endforeach()
  endforeach()
endforeach()
foreach(FOG 0 1)
  foreach(RICH 0 1)
    scenecast_material(ghost_${RICH}_${FOG} ghost.mat.in)
  endforeach()
endforeach()
foreach(PANEL 0 1)
  scenecast_material(layer_${PANEL} layer.mat.in)
endforeach()
set(FOG 1)
foreach(name clear_depth restore_depth layer_bounds behind floor_heights floor_occlusion floor_shadow
             edges accumulate bloom blur fxaa atlas_image atlas_probe atlas_profile nv12 decal_finishes fog_background)
  scenecast_material(${name} ${name}.mat.in)
endforeach()

set(TAILORED 1)
foreach(name finish effect tone_map depth_of_field fog_light fog_volume fog_froxels fog_sum)
  scenecast_material(${name} ${name}.mat.in)
endforeach()
foreach(FOG 0 1)
  scenecast_material(sky_${FOG} sky.mat.in)
  foreach(DRAPED 0 1)
    scenecast_material(shadow_${DRAPED}_${FOG} shadow.mat.in)
  endforeach()
endforeach()
foreach(TEXTURED 0 1)
  foreach(STUCK 0 1)
    scenecast_material(decal_finish_${TEXTURED}_${STUCK} decal_finish.mat.in)
  endforeach()
endforeach()

# A software rasteriser pays for every sampler and for both sides of every branch. So textures and
# fog are compiled in only where they are used. passes/draw_material.cc picks among these names.
foreach(SHADING lit unlit)
  foreach(TEXTURED 0 1)
    foreach(BLENDING opaque masked transparent multiply)
      foreach(FOG 0 1)
        set(variant ${SHADING}_${BLENDING}_${TEXTURED}_${FOG})
        scenecast_material(surface_${variant} surface.mat.in)
        if(BLENDING MATCHES "transparent|multiply")
          set(STUCK 1)
          scenecast_material(stuck_decal_${variant} decal.mat.in)
          set(STUCK 0)
          scenecast_material(decal_${variant} decal.mat.in)
        endif()
      endforeach()
      # The rich ones are dear anyway, so they always have fog. An unlit one needs its coats only to
      # filter what it transmits.
      set(FOG 1)
      scenecast_material(rich_${SHADING}_${BLENDING}_${TEXTURED}_0 rich.mat.in)
      if(SHADING STREQUAL lit OR BLENDING STREQUAL multiply)
        set(COATED 1)
        set(UNLIT_NORMALS ", \"tangents\"")
        scenecast_material(rich_${SHADING}_${BLENDING}_${TEXTURED}_1 rich.mat.in)
        set(COATED 0)
        set(UNLIT_NORMALS "")
      endif()
    endforeach()
  endforeach()
  # It samples its one texture by itself.
  set(TEXTURED 0)
  foreach(SOFT 0 1)
    foreach(FOG 0 1)
      scenecast_material(particle_${SHADING}_${SOFT}_${FOG} particle.mat.in)
    endforeach()
  endforeach()
endforeach()

set(HOOKED 1)
set(UNLIT_NORMALS ", \"tangents\"")
set(FOG 1)
foreach(TEXTURED 0 1)
  foreach(BLENDING opaque masked transparent multiply)
    foreach(SHADING lit unlit)
      scenecast_material(hooked_${SHADING}_${BLENDING}_${TEXTURED} rich.mat.in)
    endforeach()
    if(NOT BLENDING STREQUAL multiply)
      set(SHADING unlit)
      set(IDENTITY 1)
      scenecast_material(hooked_identity_${BLENDING}_${TEXTURED} rich.mat.in)
      set(IDENTITY 0)
    endif()
  endforeach()
endforeach()

set(material_table ${material_dir}/material_table.cc)
configure_file(materials/material_table.cc.in ${material_table} @ONLY)
set_source_files_properties(${material_table} PROPERTIES OBJECT_DEPENDS "${material_blobs}")
