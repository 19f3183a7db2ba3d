// All of scenecast::client. <scenecast/player.h> and <scenecast/record.h> add scenecast::decode.
#pragma once

#include <scenecast/client.h>
#include <scenecast/color.h>
#include <scenecast/errors.h>
#include <scenecast/handles.h>
#include <scenecast/looks.h>
#include <scenecast/mesh_builder.h>
#include <scenecast/remote_scene.h>
#include <scenecast/review.h>
#include <scenecast/scene_file.h>
