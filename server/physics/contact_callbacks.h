// Our rules for each contact that Bullet finds.
#pragma once

namespace scenecast::physics {

// They are global in Bullet. Afterwards the contacts of a compound body have the number of each
// side's part, among its body's, in `m_partId0` and `m_partId1`. Thread-safe.
void InstallContactCallbacks();

}  // namespace scenecast::physics
