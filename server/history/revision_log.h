// Lists who changed what and when, from a scene's stored history.
#pragma once

#include "scenecast/v1/history.pb.h"
#include "server/history/segment_list.h"

namespace scenecast::scene {

// With a `subtree`, it has only the changes that one who may read just that could see.
absl::StatusOr<v1::RevisionList> ListRevisions(SegmentList& segments,
                                               const v1::ListRevisionsRequest& request,
                                               const std::string& subtree = "");

}  // namespace scenecast::scene
