// What only the rich shaders do to a vertex: its finish, morphing, skinning, wind, and the quads of lines
// and points. render/filament/heap_layout.cc and batch/items/deformation.cc give the layouts.

struct Extras {
    vec2 uv2;
    // Roughness, specular, grain and relief. With a layer of -1, the third and fourth UV sets.
    vec4 finish;
    vec3 emissive;
    float layer;
    float sky;
    float wind;
    float thickness;
    bool ownTangents;
};

Extras extrasOf(Vertex vertex) {
    bool ownTangents = (vertex.kinds & 16u) != 0u;
    if ((vertex.kinds & 2u) == 0u) {
        return Extras(vertex.uv, vec4(1.0, 1.0, 0.0, 0.0), vec3(0.0), 0.0, 1.0, 0.0, 1.0, ownTangents);
    }
    uvec4 first = heapTexel(vertex.extras);
    uvec4 second = heapTexel(vertex.extras + 1u);
    if ((vertex.kinds & 32u) != 0u) {
        return Extras(uintBitsToFloat(first.xy), uintBitsToFloat(uvec4(first.zw, second.xy)), vec3(0.0), -1.0, 1.0, 0.0, 1.0,
                ownTangents);
    }
    return Extras(uintBitsToFloat(first.xy), vec4(unpackUnorm2x16(first.z).x, unpackUnorm4x8(first.z).z, unpackUnorm2x16(first.w)),
                  uintBitsToFloat(second.xyz), float(second.w & 255u), unpackUnorm4x8(second.w).y,
                  unpackUnorm2x16(second.w).y, unpackUnorm4x8(first.z).w, ownTangents);
}

// `run` is the slot of the item's joints and morph weights.
void deform(inout Vertex vertex, uint run) {
    uvec2 header = runTexel(run, 0u).xy;
    uint influences = vertex.extras + (vertex.kinds & 2u);
    uint sets = (vertex.kinds >> 2u) & 3u;
    for (uint i = 0u; i < header.x; ++i) {
        uvec3 target = runTexel(run, 1u + i).xyz;
        uvec4 shift = heapTexel(influences + sets + target.x);
        float weight = uintBitsToFloat(target.y);
        vertex.position += weight * uintBitsToFloat(shift.xyz);
        vertex.tangent.xyz += weight * float(target.z) * uintBitsToFloat(heapTexel(influences + sets + target.x + target.z).xyz);
        vertex.normal += weight * vec3(ivec3(uvec3(shift.w) << uvec3(22u, 12u, 2u)) >> 22) * (2.0 / 511.0);
    }
    if (header.y == 0u) {
        return;
    }
    mat3x4 rows = mat3x4(0.0);
    float total = 0.0;
    for (uint i = 0u; i < 4u * sets; ++i) {
        uint influence = heapTexel(influences + (i >> 2u))[i & 3u];
        uint joint = header.y + 3u * (influence & 0xffffu);
        float weight = float(influence >> 16u);
        rows += weight * mat3x4(uintBitsToFloat(runTexel(run, joint)), uintBitsToFloat(runTexel(run, joint + 1u)),
                                uintBitsToFloat(runTexel(run, joint + 2u)));
        total += weight;
    }
    rows /= total;
    mat3 axes = transpose(mat3(rows));
    vertex.position = vec4(vertex.position, 1.0) * rows;
    vertex.normal = turnNormal(axes, vertex.normal);
    // Where a joint mirrors the skin, its outside is drawn as the back of its faces, which reverses all three axes.
    // That suits only the normal.
    vertex.tangent.xyz = normalize(axes * vertex.tangent.xyz + 1e-30) * (determinant(axes) < 0.0 ? -1.0 : 1.0);
}

// Waves of 16 and 32 metres. They repeat every 256, so the low bits of the item's place do.
vec3 swayOf(Corner corner, float share) {
    vec3 place = vec3(slotTexel(corner.slot, 4).xyz & 0xffffffu) / 65536.0 + corner.position - corner.origin;
    return materialParams.wind.xyz * share * (0.5 + 0.5 * sin(materialParams.wind.w - dot(place, vec3(2.0, 0.0, 1.0)) * PI / 16.0));
}

Corner deformedCorner(Pick pick, out Extras extras) {
    Vertex vertex = readVertex(pick.word & 0x7ffffffu);
    extras = extrasOf(vertex);
    vec3 modelled = vertex.position;
    bool deformed = (marksOf(pick.slot).flags & kDeformed) != 0u;
    if (deformed) {
        deform(vertex, slotTexel(pick.slot, 4).w);
    }
    Corner corner = placeVertex(pick, vertex);
    corner.local = modelled;
    corner.detail = deformed ? 0u : corner.detail;
    corner.position += swayOf(corner, extras.wind);
    return corner;
}

// The unit vector in the picture that is across a line. Both are in the camera's space.
vec2 light_across(vec3 point, vec3 along) {
    vec2 across = cross(materialParams.orthographic ? vec3(0.0, 0.0, 1.0) : -point / max3(abs(point)), along).xy;
    return normalize(across / max(max(abs(across.x), abs(across.y)), 1e-30) + 1e-9);
}

Corner pullRichCorner(out Extras extras) {
    Pick pick = pickVertex();
    uint stroke = pick.word >> 30u;
    Corner corner;
    vec3 other = vec3(0.0);
    // A line needs its other end first. As a loop, it costs a software rasteriser nothing for the rest.
    for (uint turn = stroke == 1u ? 0u : 1u; turn < 2u; ++turn) {
        Pick end = pick;
        end.word = heapWord(turn == 1u ? pick.index : (pick.word & 0x20000000u) == 0u ? pick.index + 3u : pick.index - 3u);
        end.word = stroke == 0u ? pick.word : end.word;
        corner = deformedCorner(end, extras);
        other = turn == 0u ? corner.position : other;
    }
    if (stroke == 0u) {
        return corner;
    }
    // All in the camera's space.
    vec2 side = vec2(uvec2(pick.word >> 27u, pick.word >> 28u) & 1u) * 2.0 - 1.0;
    side.y *= pick.flipped ? -1.0 : 1.0;
    vec3 here = corner.position * materialParams.eyeAxes;
    vec3 along = (corner.position - other) * materialParams.eyeAxes * side.x;
    // An end behind the camera moves up to it, since a width in pixels means nothing there.
    float behind = here.z - 0.5 * materialParams.nearCorner.z;
    here -= stroke == 1u && behind > 0.0 && abs(along.z) > behind && along.z * side.x > 0.0 ? along * (behind / along.z) : vec3(0.0);
    Vertex vertex = readVertex(pick.word & 0x7ffffffu);
    vec2 across = light_across(here, along);
    vec2 next = light_across(here, (corner.back ? -corner.tangent.xyz : corner.tangent.xyz) * materialParams.eyeAxes);
    // As in SVG, a mitre that would be over four widths long is cut off.
    float agreement = 1.0 + dot(across, next);
    across = (vertex.kinds & 64u) != 0u && agreement > 0.125 ? (across + next) / agreement : across;
    vec2 offset = stroke == 1u ? side.y * across : side;
    float halfPixel = materialParams.nearCorner.y / getResolution().y * (materialParams.orthographic ? 1.0 : here.z / materialParams.nearCorner.z);
    float halfWidth = max(-vertex.width / 2.0, (vertex.width < 0.0 ? 1.0 : vertex.width) * materialParams.detail.y * halfPixel);
    corner.position = materialParams.eyeAxes * (here + vec3(offset * halfWidth, 0.0));
    return corner;
}
