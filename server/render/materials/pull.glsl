// Fetches the vertex that is being shaded. batch/frame_plan.h gives the scheme.

struct Corner {
    uint slot;
    Marks marks;
    uint material;
    uint detail;
    // The piece's transform.
    mat3 axes;
    vec3 origin;
    // In the geometry's own space.
    vec3 local;
    vec3 position;
    vec3 normal;
    vec4 tangent;
    vec2 uv;
    vec4 color;
};

uvec4 heapTexel(uint texel) {
    return texelFetch(materialParams_heap, ivec2(texel & 8191u, texel >> 13u), 0);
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
    vec2 toEye = -origin.xz;
    if (dot(toEye, toEye) <= 1e-10 * origin.y * origin.y) {
        toEye = vec2(-materialParams.eyeAxes[0].z, materialParams.eyeAxes[0].x) + vec2(0.0, 1e-9);
    }
    toEye = normalize(toEye);
    mat3 upright = mat3(toEye.y, 0.0, -toEye.x, 0.0, 1.0, 0.0, toEye.x, 0.0, toEye.y);
    return facing == kSpherical ? materialParams.eyeAxes : upright;
}

// Counting from the draw's first.
uvec2 listEntry(uint number) {
    number += materialParams.draw.x;
    uvec4 pair = texelFetch(materialParams_list, ivec2((number >> 1u) & 8191u, number >> 14u), 0);
    return (number & 1u) == 0u ? pair.xy : pair.zw;
}

// The texel of the vertex in the heap.
uint findVertex(out uint slot, out bool flipped) {
    uvec3 draw = materialParams.draw;
    uint number = uint(getVertexIndex()) / draw.y;
    uint within = uint(getVertexIndex()) - number * draw.y;
    uvec2 entry = listEntry(number);
    slot = entry.x & 0xffffffu;
    flipped = entry.x >> 31u != 0u;
    if (draw.z != 0u) {
        return entry.y + 3u * within;
    }
    uint triangle = within / 3u;
    uint corner = within - 3u * triangle;
    // The triangles beyond the entry's last shrink to a point.
    uint index = entry.y;
    if (triangle <= ((entry.x >> 24u) & 127u)) {
        index += 3u * triangle + (flipped ? 2u - corner : corner);
    }
    uvec4 four = heapTexel(index >> 2u);
    uvec2 two = (index & 2u) == 0u ? four.xy : four.zw;
    return (index & 1u) == 0u ? two.x : two.y;
}

Corner pullCorner() {
    Corner corner;
    bool flipped;
    uint vertex = findVertex(corner.slot, flipped);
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

    uvec4 shape = heapTexel(vertex);
    uvec4 paint = heapTexel(vertex + 1u);
    vec4 tangent = uintBitsToFloat(heapTexel(vertex + 2u));
    corner.local = uintBitsToFloat(shape.xyz);
    corner.position = corner.origin + corner.axes * corner.local;
    corner.uv = uintBitsToFloat(paint.xy);
    corner.color = vec4(unpackUnorm2x16(paint.z), unpackUnorm2x16(paint.w));

    // Cofactors turn a normal as the inverse would, and still work when a scale is zero. They follow
    // the winding, so flipping both suits a mirrored piece and the back of a surface alike.
    vec3 largest = max(max(abs(corner.axes[0]), abs(corner.axes[1])), abs(corner.axes[2]));
    mat3 unit = corner.axes / max3(largest);
    vec3 normal = mat3(cross(unit[1], unit[2]), cross(unit[2], unit[0]), cross(unit[0], unit[1])) *
                  unfoldNormal(unpackUnorm2x16(shape.w) * (65535.0 / 32767.0) - 1.0);
    float side = flipped ? -1.0 : 1.0;
    bool back = flipped != ((corner.marks.flags & kMirrored) != 0u);
    corner.normal = side * normalize(normal / max(max3(abs(normal)), 1e-30) + 1e-15);
    corner.tangent = vec4(normalize(unit * tangent.xyz + 1e-15) * (back ? -1.0 : 1.0), side * tangent.w);
    return corner;
}

// A piece's texture coordinates, and in `frame` the corners that they must stay within.
vec2 framedUv(Corner corner, vec2 textureScale, out vec4 frame) {
    uvec4 atlas = (uvec4(corner.detail) >> uvec4(0u, 8u, 16u, 24u)) & 255u;
    vec2 size = textureScale / vec2(atlas.xy + 1u);
    vec4 ends = vec4(atlas.zw, atlas.zw + 1u) * size.xyxy;
    frame = corner.detail == 0u ? vec4(-1e9, -1e9, 1e9, 1e9)
                                : vec4(min(ends.xy, ends.zw), max(ends.xy, ends.zw));
    return ends.xy + corner.uv * size;
}
