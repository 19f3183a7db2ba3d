// Reads the maps that batch/shadows/smoke_maps.cc draws. They start with a texel for each of our lights and one for the
// sky: where its maps start, how many it has, how many of those cast shadows, and their darkness. A map has four rows
// that take a point into it, and then its texels.

float light_smokeLevel(uvec4 column, int level) {
    uvec2 two = (level & 8) == 0 ? column.xy : column.zw;
    return level < 0 ? 255.0 : float(((level & 4) == 0 ? two.x : two.y) >> uint(8 * (level & 3)) & 255u);
}

// The share of a light that gets through the smoke to this point.
float light_throughSmoke(uint light) {
    const uint kSide = 48u;
    uvec4 header = tableTexel(materialParams.smokeTexel + light);
    uint maps = light_kVolume ? header.y : header.z * materialParams.lighting.w;
    float left = 1.0;
    for (uint i = 0u; i < maps; ++i) {
        uint first = materialParams.smokeTexel + header.x + i * (4u + kSide * kSide);
        vec4 seen = vec4(getWorldPosition(), 1.0) * mat4(tableNumbers(first), tableNumbers(first + 1u), tableNumbers(first + 2u), tableNumbers(first + 3u));
        vec2 place = seen.xy / max(seen.w, 1e-9);
        float depth = min(seen.z, 15.999);
        bool inside = depth > 0.0 && min(place.x, place.y) > 0.0 && max(place.x, place.y) < float(kSide - 1u);
        float through = inside ? 0.0 : 255.0;
        for (int corner = inside ? 0 : 4; corner < 4; ++corner) {
            uvec2 at = uvec2(place) + uvec2(corner & 1, corner >> 1);
            uvec4 column = tableTexel(first + 4u + at.y * kSide + at.x);
            vec2 weights = 1.0 - abs(place - vec2(at));
            through += weights.x * weights.y * mix(light_smokeLevel(column, int(depth) - 1), light_smokeLevel(column, int(depth)), fract(depth));
        }
        left *= through / 255.0;
    }
    // Inside smoke, light that has been scattered more than once gets farther.
    return light_kVolume ? mix(left, sqrt(sqrt(left)), 0.3) : mix(1.0, left, uintBitsToFloat(header.w));
}

// What smoke of that colour sends to the camera. It is about as bright as a matte ball, and glows toward the light.
vec3 light_scatteredBySmoke(vec3 albedo, vec3 toLight, vec3 light) {
    const float kForward = 0.55;
    float spread = 1.0 + sq(kForward) + 2.0 * kForward * dot(toLight, shading_view);
    float phase = 0.7 + 0.3 * (1.0 - sq(kForward)) * inversesqrt(spread) / spread;
    return albedo * light * (phase * (0.8 + 0.2 * dot(shading_normal, toLight)) / PI);
}
