file(READ particles/presets.textproto PRESETS)
file(READ water.glsl WATER)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS particles/presets.textproto water.glsl)
configure_file(particles/presets.cc.in presets.cc @ONLY)
configure_file(water.cc.in water.cc @ONLY)

scenecast_library(scenecast_scene
  SOURCES advice.cc billboard.cc compile.cc connections.cc decal.cc drawable.cc edit_history.cc
          field_path.cc field_rules.cc fog.cc ground_shadow.cc ids.cc instance_set.cc lamp.cc
          ledger.cc lens.cc look.cc lookup.cc packed_edits.cc packed_lists.cc patch.cc placement.cc
          precondition.cc record_builder.cc replica.cc scene.cc scene_clock.cc scene_registry.cc
          settings.cc shot.cc snapshot.cc trail.cc trail_recorder.cc transaction.cc
          transaction_checks.cc viewpoint.cc blame.cc lineage.cc scene_simulation.cc
          describe_model.cc mesh_data.cc motion.cc part_checks.cc playback.cc poser.cc
          particles/amounts.cc particles/effect_library.cc particles/emitter_design.cc
          particles/particle_cost.cc particles/particle_plan.cc particles/particle_system.cc
          particles/particle_watch.cc particles/particle_world.cc particles/zones.cc
          scene_commits.cc selection.cc durable/journal.cc durable/scene_saving.cc
          durable/scene_state.cc sharing/changes.cc sharing/checkpoint.cc sharing/edit_scope.cc
          sharing/eviction.cc sharing/recent_revisions.cc sharing/replaced_assets.cc
          sharing/revert.cc sharing/revision.cc
          sharing/transaction_sharing.cc sharing/undo_stacks.cc sharing/watch.cc
          panel.cc post.cc probe.cc rig.cc rig_settings.cc shader_use.cc sky.cc
          input_hub.cc past.cc seat.cc sightline.cc durable/stored_bodies.cc physics/body_grips.cc
          physics/body_plan.cc physics/body_view.cc physics/body_world.cc physics/collider.cc
          physics/collider_queries.cc physics/contact_reporter.cc physics/laws.cc physics/scene_bodies.cc
          catalog.cc durable/scene_loading.cc durable/stored_change.cc relay/relay.cc
          relay/scene_relay.cc relay/step_codec.cc
          ${CMAKE_CURRENT_BINARY_DIR}/presets.cc ${CMAKE_CURRENT_BINARY_DIR}/water.cc
  PUBLIC scenecast_assets scenecast_physics scenecast_sim scenecast_telemetry absl::flat_hash_map
         absl::flat_hash_set absl::inlined_vector absl::node_hash_map)
