// Fetches the vertex that is being shaded. batch/frame_plan.h gives the scheme.

struct Corner {
    uint slot;
    Marks marks;
    uint material;
    uint detail;
    // The item's transform.
    mat3 axes;
    vec3 origin;
    // In the geometry's own space.
    vec3 local;
    vec3 position;
    vec3 normal;
    vec4 tangent;
    vec2 uv;
    vec4 color;
    // It is drawn as the back of its face.
    bool back;
};

uvec4 heapTexel(uint texel) {
    return texelFetch(materialParams_heap, ivec2(texel & 8191u, texel >> 13u), 0);
}

uint heapWord(uint word) {
    uvec4 four = heapTexel(word >> 2u);
    uvec2 two = (word & 2u) == 0u ? four.xy : four.zw;
    return (word & 1u) == 0u ? two.x : two.y;
}

// Subtracts 64-bit integers, and only then rounds.
vec3 fromEye(uvec3 high, uvec3 low) {
    uvec3 lowPart = low - materialParams.eyeLow;
    uvec3 borrow = uvec3(lessThan(low, materialParams.eyeLow));
    ivec3 highPart = ivec3(high - materialParams.eyeHigh - borrow + (lowPart >> 31u));
    return vec3(highPart) * 65536.0 + vec3(ivec3(lowPart)) / 65536.0;
}

// It uses our own copy of the camera, since in a shadow pass Filament's is the light.
mat3 facingRotation(uint facing, vec3 origin) {
    vec3 sight = light_upright(towardEye(origin));
    vec3 right = light_upright(materialParams.eyeAxes[0]);
    vec2 toEye = sight.xz;
    if (dot(toEye, toEye) <= 1e-10 * sight.y * sight.y) {
        toEye = vec2(-right.z, right.x) + vec2(0.0, 1e-9);
    }
    toEye = normalize(toEye);
    mat3 upright = mat3(light_fromUpright(vec3(toEye.y, 0.0, -toEye.x)), light_fromUpright(vec3(0.0, 1.0, 0.0)),
                        light_fromUpright(vec3(toEye.x, 0.0, toEye.y)));
    return facing == kSpherical ? materialParams.eyeAxes : upright;
}

// Counting from the draw's first.
uvec2 listEntry(uint number) {
    number += materialParams.draw.x;
    uvec4 pair = texelFetch(materialParams_list, ivec2((number >> 1u) & 8191u, number >> 14u), 0);
    return (number & 1u) == 0u ? pair.xy : pair.zw;
}

struct Pick {
    uint slot;
    bool flipped;
    // The index's place in the heap, if the draw is mixed, and the index: the texel of the vertex.
    uint index;
    uint word;
};

Pick pickVertex() {
    uvec3 draw = materialParams.draw;
    uint number = uint(getVertexIndex()) / draw.y;
    uint within = uint(getVertexIndex()) - number * draw.y;
    uvec2 entry = listEntry(number);
    Pick pick = Pick(entry.x & 0xffffffu, entry.x >> 31u != 0u, 0u, entry.y + 3u * within);
    if (draw.z != 0u) {
        return pick;
    }
    uint triangle = within / 3u;
    uint corner = within - 3u * triangle;
    // The triangles beyond the entry's last shrink to a point.
    pick.index = entry.y;
    if (triangle <= ((entry.x >> 24u) & 127u)) {
        pick.index += 3u * triangle + (pick.flipped ? 2u - corner : corner);
    }
    pick.word = heapWord(pick.index);
    return pick;
}

struct Vertex {
    vec3 position;
    vec3 normal;
    vec4 tangent;
    vec2 uv;
    vec4 color;
    // The rest is for deform.glsl: which extras it has, where, and the width of a line or a point.
    // That is in pixels or, if it is negative, in metres.
    uint kinds;
    uint extras;
    float width;
};

vec3 unpackDirection(uint word) {
    return unfoldNormal(unpackUnorm2x16(word) * (65535.0 / 32767.0) - 1.0);
}

Vertex readVertex(uint texel) {
    uvec4 shape = heapTexel(texel);
    uvec4 paint = heapTexel(texel + 1u);
    uvec4 rest = heapTexel(texel + 2u);
    return Vertex(uintBitsToFloat(shape.xyz), unpackDirection(shape.w),
                  vec4(unpackDirection(rest.x), 1.0 - 2.0 * float(rest.y & 1u)), uintBitsToFloat(paint.xy),
                  vec4(unpackUnorm2x16(paint.z), unpackUnorm2x16(paint.w)), rest.y, rest.z, uintBitsToFloat(rest.w));
}

mat3 withUnitScale(mat3 axes) {
    return axes / max(max3(max(max(abs(axes[0]), abs(axes[1])), abs(axes[2]))), 1e-37);
}

// Cofactors turn a normal as the inverse would, and still work when a scale is zero. They follow the
// winding.
vec3 turnNormal(mat3 axes, vec3 normal) {
    mat3 unit = withUnitScale(axes);
    normal = mat3(cross(unit[1], unit[2]), cross(unit[2], unit[0]), cross(unit[0], unit[1])) * normal;
    return normalize(normal / max(max3(abs(normal)), 1e-30) + 1e-15);
}

Corner placeVertex(Pick pick, Vertex vertex) {
    Corner corner;
    corner.slot = pick.slot;
    mat3x4 columns = mat3x4(uintBitsToFloat(slotTexel(corner.slot, 0)),
                            uintBitsToFloat(slotTexel(corner.slot, 1)),
                            uintBitsToFloat(slotTexel(corner.slot, 2)));
    uvec4 high = slotTexel(corner.slot, 3);
    uvec4 low = slotTexel(corner.slot, 4);
    corner.marks = marksOf(corner.slot);
    corner.material = high.w;
    corner.detail = low.w;
    corner.axes = mat3(columns[0].xyz, columns[1].xyz, columns[2].xyz);
    corner.origin = fromEye(high.xyz, low.xyz) +
                    (vec3(columns[0].w, columns[1].w, columns[2].w) - materialParams.eyeRest);
    uint facing = corner.marks.flags & kFacingBits;
    if (facing != 0u) {
        corner.axes = facingRotation(facing, corner.origin) * corner.axes;
        corner.origin += corner.axes[2];
    }

    corner.local = vertex.position;
    corner.position = corner.origin + corner.axes * corner.local;
    corner.uv = vertex.uv;
    corner.color = vertex.color;

    // Flipping the normal with the winding suits a mirrored item and the back of a surface alike.
    float side = pick.flipped ? -1.0 : 1.0;
    corner.back = pick.flipped != ((corner.marks.flags & kMirrored) != 0u);
    corner.normal = side * turnNormal(corner.axes, vertex.normal);
    corner.tangent = vec4(normalize(withUnitScale(corner.axes) * vertex.tangent.xyz + 1e-15) * (corner.back ? -1.0 : 1.0),
                          side * vertex.tangent.w);
    return corner;
}

// For OpenGL's points. It drops one whose middle is out of the picture, so that stops at the edge, and shrinks
// as it would have left.
vec3 light_placePoint(vec3 position) {
    vec4 clip = getClipFromWorldMatrix() * vec4(position, 1.0);
    vec2 beyond = clip.xy - clamp(clip.xy, -0.99999 * clip.w, 0.99999 * clip.w);
    vec2 pixels = abs(beyond) / max(clip.w, 1e-30) * getResolution().xy;
    gl_PointSize = materialParams.pointSize - max(pixels.x, pixels.y);
    mat4 projection = getClipFromViewMatrix();
    vec2 back = gl_PointSize >= 1.0 ? beyond / vec2(projection[0][0], projection[1][1]) : vec2(0.0);
    gl_PointSize = max(gl_PointSize, 1.0);
    return position - materialParams.eyeAxes * vec3(back, 0.0);
}

Corner pullCorner() {
    Pick pick = pickVertex();
    Corner corner = placeVertex(pick, readVertex(pick.word));
    vec3 point = light_placePoint(corner.position);
    corner.position = materialParams.pointSize > 0.0 ? point : corner.position;
    return corner;
}

// Moves a cap in front of those that it overlaps, in the depth buffer alone. Nothing else is just in front of one.
mat4 light_liftCap(Corner corner) {
    const uint kCap = 64u;
    float lift = (corner.marks.flags & kCap) != 0u ? 3e-4 * float(corner.detail) : 0.0;
    return mat4(1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0 + lift, 0.0, 0.0, 0.0, -lift, 1.0);
}
