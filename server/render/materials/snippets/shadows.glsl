// Reads the shadow maps that render/light_table.cc lists. Each texel has its caster's depth, or 0.

// A point as one map sees it, in texels from the corner of the map.
struct InMap {
    vec2 place;
    float depth;
    // How the depth of the surface changes with `place`, and the metres in a texel.
    vec2 slope;
    float texel;
    // The metres in a pixel of the picture.
    float pixel;
    // The map's corner, side and layer.
    vec4 tile;
};

// `map` has a map's four rows of the table.
InMap seenInMap(mat4 map, bool perspective, float lift, vec3 toLight) {
    vec4 across = map[0];
    vec4 up = map[1];
    vec4 along = map[2];
    vec3 normal = light_kVolume ? toLight : has(kTranslucent) ? faceforward(shading_geometricNormal, -toLight, shading_geometricNormal) : shading_geometricNormal;
    float scale = length(across.xyz);
    InMap seen;
    seen.tile = map[3];
    vec4 point = vec4(getWorldPosition(), 1.0);
    seen.texel = (perspective ? max(dot(along, point), 1e-6) : 1.0) / scale;
    seen.pixel = 2.0 * materialParams.nearCorner.y / getResolution().y *
                 (materialParams.orthographic ? 1.0 : dot(point.xyz, materialParams.eyeAxes[2]) / materialParams.nearCorner.z);
    // A coarser mesh may lie under the surface that the map has.
    point.xyz += normal * (lift * seen.texel * (0.3 + 0.7 * length(cross(normal, toLight))) +
                           materialParams.detail.x * (seen.pixel + seen.texel));
    seen.depth = dot(along, point);
    seen.place = vec2(dot(across, point), dot(up, point)) / (perspective ? max(seen.depth, 1e-6) : 1.0);
    vec2 tilt = vec2(dot(across.xyz, normal), dot(up.xyz, normal)) / scale;
    float facing = dot(along.xyz, normal) + (perspective ? dot(tilt, seen.place) / scale : 0.0);
    seen.slope = tilt * (seen.texel / max(-facing, 0.1));
    seen.place += 0.5 * seen.tile.z;
    return seen;
}

// How far in front of the surface the casters of the four texels around a place are, or 0. The surface
// is taken to go on flat, so a wide filter needs no more bias than a narrow one.
vec4 gapsAt(InMap seen, vec2 offset, float bias, out vec4 weights) {
    vec2 place = clamp(seen.place + offset, 1.0, seen.tile.z - 1.0);
    vec2 corner = round(place);
    vec4 share = vec4(place - corner + 0.5, corner - place + 0.5);
    weights = share.zxxz * share.yyww;
    vec3 at = vec3((seen.tile.xy + corner) / float(textureSize(materialParams_shadows, 0).x), seen.tile.w);
    vec4 depths = seen.depth + dot(seen.slope, corner - seen.place) + seen.slope.x * vec4(-0.5, 0.5, 0.5, -0.5) +
                  seen.slope.y * vec4(0.5, 0.5, -0.5, -0.5);
    float least = bias + 0.25 * seen.texel + 2e-6 * seen.depth;
    vec4 casters = textureGather(materialParams_shadows, at);
    vec4 gaps = (depths - casters) * step(least, depths - casters) * sign(casters);
    if (has(kFadedShadows)) {
        casters = textureGather(materialParams_shadows, at + vec3(0.0, 0.0, 1.0));
        weights *= mix(vec4(floatBitsToUint(casters) & 63u) / 63.0, vec4(1.0), sign(gaps));
        gaps = mix((depths - casters) * step(least + 1e-5 * seen.depth, depths - casters) * sign(casters), gaps, sign(gaps));
    }
    return gaps;
}

// They cover the unit disc evenly. Each pixel turns them another way, which hides their bands.
vec2 spiral(int i, int count) {
    float angle = 2.3999632 * float(i) + 2.0 * PI * fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403)));
    return sqrt((float(i) + 0.5) / float(count)) * vec2(cos(angle), sin(angle));
}

// Of the penumbra, in texels, from how far away the casters are on average.
float blurRadius(InMap seen, bool perspective, float bias, float softness) {
    const float kWidest = 64.0;
    float search = clamp(softness * (perspective ? 3.0 : seen.depth) / seen.texel, 1.0, kWidest);
    vec2 sum = vec2(0.0);
    for (int i = 0; i < 12; ++i) {
        vec4 weights;
        vec4 gaps = gapsAt(seen, i == 0 ? vec2(0.0) : spiral(i - 1, 11) * search, bias, weights);
        sum += vec2(dot(gaps, vec4(1.0)), dot(sign(gaps), vec4(1.0)));
    }
    float gap = sum.x / max(sum.y, 1.0);
    return clamp(softness * gap / (perspective ? max(seen.depth - gap, 1e-6) : 1.0) / seen.texel, 1.0, kWidest);
}

// From 0 for none to 1, with a filter of three texels if `smoothed` is 1 and of two if it is 0. Texels that are
// smaller than a pixel do not show, so there it takes the narrower, at a quarter of the cost.
float light_filteredShade(InMap seen, float smoothed, float bias) {
    bool inside = all(lessThan(abs(seen.place - 0.5 * seen.tile.z), vec2(0.5 * seen.tile.z)));
    float spread = inside ? smoothed * saturate(seen.texel / seen.pixel - 1.0) : 0.0;
    float taps = spread > 0.0 ? 4.0 : 1.0;
    float shade = 0.0;
    float tap = 0.0;
    // A software rasteriser would run a loop that tests first once more, for nothing.
    do {
        vec4 weights;
        vec4 gaps = gapsAt(seen, vec2(2.0 * fract(0.5 * tap) - 0.5, floor(0.5 * tap) - 0.5) * spread, bias, weights);
        shade += dot(sign(gaps), weights);
    } while (++tap < taps);
    // A map with no casters has no side.
    return inside ? shade / taps : 0.0;
}

// The same for any filter. `tuning` has the bias, the normal bias and the softness.
float shadeOfMap(mat4 map, bool perspective, uint filtering, vec3 tuning, vec3 toLight) {
    InMap seen = seenInMap(map, perspective, tuning.y, toLight);
    float shade = light_filteredShade(seen, min(float(filtering), 1.0), tuning.x);
    if (!has(kSoftShadows)) {
        return shade;
    }
    float radius = blurRadius(seen, perspective, tuning.x, tuning.z);
    float soft = 0.0;
    for (int i = 0; i < (filtering == 2u ? 24 : 0); ++i) {
        vec4 weights;
        vec4 gaps = gapsAt(seen, spiral(i, 24) * radius, tuning.x, weights);
        soft += dot(sign(gaps), weights);
    }
    return filtering == 2u && seen.tile.z > 0.0 ? soft / 24.0 : shade;
}

// It walks toward the light through the depth of the picture.
float shadeOfContact(float reach, vec3 toLight) {
    vec3 back = materialParams.eyeAxes[2];
    float pixel = 2.0 * materialParams.nearCorner.y / getResolution().y *
                  (materialParams.orthographic ? 1.0 : dot(getWorldPosition(), back) / materialParams.nearCorner.z);
    vec3 start = getWorldPosition() + shading_geometricNormal * (1.5 * pixel);
    float shade = 0.0;
    for (int i = 1; i <= 12; ++i) {
        float share = float(i) / 12.0;
        vec3 point = start + toLight * (reach * share);
        vec4 clip = getClipFromWorldMatrix() * vec4(point, 1.0);
        vec2 uv = clamp(clip.xy / clip.w * 0.5 + 0.5, 0.0, 0.9999);
        float seen = texelFetch(materialParams_receivers, ivec2(uv * getResolution().xy), 0).x;
        float gap = -dot(point, back) - seen;
        shade = max(shade, seen > 0.0 && gap > 0.5 * pixel && gap < reach ? min(3.25 - 3.0 * share, 1.0) : 0.0);
    }
    return reach > 0.0 ? shade : 0.0;
}
